//! Orders top-level definitions so that each is checked after those that it uses.

/// The strongly connected components of a graph, each after those that it has edges to.
///
/// This is Tarjan's algorithm with a stack of its own, since a chain of uses can be any length.
pub fn components(edges: &[Vec<usize>]) -> Vec<Vec<usize>> {
    const DONE: usize = usize::MAX;
    let mut lowest: Vec<Option<usize>> = vec![None; edges.len()];
    let mut unassigned = Vec::new();
    let mut components = Vec::new();
    for root in 0..edges.len() {
        if lowest[root].is_some() {
            continue;
        }
        // Each entry is a node, its place in `unassigned`, and its edges still to follow.
        let mut path = vec![(root, unassigned.len(), edges[root].iter())];
        lowest[root] = Some(unassigned.len());
        unassigned.push(root);
        while let Some((node, place, remaining)) = path.last_mut() {
            let (node, place) = (*node, *place);
            match remaining.next() {
                Some(&next) if lowest[next].is_none() => {
                    lowest[next] = Some(unassigned.len());
                    path.push((next, unassigned.len(), edges[next].iter()));
                    unassigned.push(next);
                }
                Some(&next) => lowest[node] = lowest[node].min(lowest[next]),
                None => {
                    path.pop();
                    if lowest[node] == Some(place) {
                        let mut component = unassigned.split_off(place);
                        component.iter().for_each(|&member| lowest[member] = Some(DONE));
                        component.sort_unstable();
                        components.push(component);
                    } else if let Some(&(parent, ..)) = path.last() {
                        lowest[parent] = lowest[parent].min(lowest[node]);
                    }
                }
            }
        }
    }
    components
}

#[cfg(test)]
mod tests {
    use super::components;

    #[test]
    fn cycles_come_after_what_they_use() {
        let edges = [vec![1], vec![2, 3], vec![1], vec![], vec![4, 0]];
        assert_eq!(components(&edges), [vec![3], vec![1, 2], vec![0], vec![4]]);
    }
}
