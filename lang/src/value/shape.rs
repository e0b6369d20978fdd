//! The little that a running program needs to know of its types.

/// Values describe themselves, but for one thing: `$` needs a type to tell `""` from `[]`.
#[derive(Clone, Debug, Default)]
pub struct Shapes {
    pub shapes: Vec<Shape>,
    /// The shapes of each variant's parts, in terms of its species' parameters.
    pub variant_parts: Vec<Vec<ShapeId>>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct ShapeId(pub u32);

#[derive(Clone, Debug)]
pub enum Shape {
    Other,
    Char,
    /// The member of a list, array or matrix; the members of a tuple; a table's key and value; or
    /// the arguments of a species.
    Parts(Vec<ShapeId>),
    /// A parameter of the species whose variant this is a part of.
    Parameter(usize),
}

/// What one `$(?x)` of an `Extract` reads.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Readable {
    Integer,
    Natural,
    Real,
    Char,
    Boolean,
    Word,
}

impl ShapeId {
    pub const UNKNOWN: ShapeId = ShapeId(0);
}

impl Shapes {
    pub fn get(&self, id: ShapeId) -> &Shape {
        &self.shapes[id.0 as usize]
    }

    pub fn variant_parts(&self, variant: u32) -> &[ShapeId] {
        &self.variant_parts[variant as usize]
    }

    pub fn add(&mut self, shape: Shape) -> ShapeId {
        self.shapes.push(shape);
        ShapeId(self.shapes.len() as u32 - 1)
    }
}
