//! A secret word is planted all over generated masters, and must be in nothing that students or readers get.

use std::fs;
use std::io::{Cursor, Read};

use astarte_kit::playground::STAMP;
use base64::prelude::{BASE64_STANDARD, Engine};
use fastrand::Rng;
use walkdir::WalkDir;
use zip::ZipArchive;

use crate::exercises::zip;
use crate::scratch::words;
use crate::support::Scratch;

const SECRET: &str = "zq7xw3";

/// A part of a document.
enum Block {
    Prose(String),
    Code(Vec<String>),
}

/// A course with one exercise, and the name of its document.
fn course(random: &mut Rng, ending: &str) -> (Scratch, String) {
    let document = format!("task.ast.{ending}");
    let text: String = blocks(random).iter().map(|block| written(block, ending, random)).collect();
    let line_end = ["\n", "\r\n", "\r"][random.usize(..3)];
    let manifest = format!(
        "format = 2\ntitle = 'Task'\ndocument = '{document}'\nhidden_setup = 'Let {SECRET}Setup = 10 + 10 + 1.'\n\
         [[test]]\nname = 'small'\npoints = 1\ninput = '1'\nexpected = '1:3'\n\
         [[test]]\nname = '{SECRET} value'\npoints = 1\nhidden = true\nhint = 'Try 21.'\n\
         expression = 'thrice {SECRET}Setup == 63'\n\
         [[test]]\nname = '{SECRET} run'\npoints = 1\nhidden = true\ninput_file = 'in.txt'\nexpected_file = 'out.svg'\n\
         [[test]]\nname = '{SECRET} question'\npoints = 1\nhidden = true\nmanual = true\n"
    );
    let scratch = Scratch::with(&[
        (&format!("course/task/{document}"), &text.replace('\n', line_end)),
        ("course/task/exercise.toml", &manifest),
        ("course/task/in.txt", &format!("{SECRET}-input")),
        ("course/task/out.svg", &format!("{SECRET}-input:3")),
        ("course/user.ast", &format!("Import \"task/{document}\". Execute Write[$(thrice 2)]. %Execute")),
        ("module.wasm", &format!("\0asm{STAMP}")),
        ("header", "\x7fELF\x02\x01\x01\0\0\0\0\0\0\0\0\0\x03\0\x3e\0"),
    ]);
    (scratch, document)
}

/// The solution leads through a chain of chunks, each in two parts, to one that the given code uses too.
fn blocks(random: &mut Rng) -> Vec<Block> {
    let code = |text: String| Block::Code(text.lines().map(String::from).collect());
    let depth = random.usize(..4);
    let body = |level: usize| match level == depth {
        true => format!("Let {SECRET}Last = <<one>> * 3 * n. {SECRET}Last"),
        false => format!("<<{SECRET} {level}>>"),
    };
    let mut blocks = vec![
        code(format!(
            "Expect thrice: Integer -> Integer.\n%% BEGIN SOLUTION\nDefine thrice(?n) = %% {SECRET}\n  {}\n%Define\n\
             %% END SOLUTION\nExecute Write[readLine bxStdin, \":\", $(thrice <<one>>)]. %Execute",
            body(0)
        )),
        code("<<one>>=\n1".into()),
        Block::Prose("Make three times a number, in any way that you like.".into()),
        Block::Prose(format!("<!-- BEGIN SOLUTION -->The trick is {SECRET}, as ever.<!-- END SOLUTION -->")),
    ];
    random.shuffle(&mut blocks);
    for level in 0..depth {
        let first = format!("Let {SECRET}Step{level} = {level} + 1000.");
        let first =
            if random.bool() { format!("%% BEGIN SOLUTION\n{first}\n%% END SOLUTION") } else { first };
        let at = random.usize(..=blocks.len());
        blocks.insert(at, code(format!("<<{SECRET} {level}>>=\n{first}")));
        let second = format!(
            "<<{SECRET}   {level}>>=\n{}\n{}",
            body(level + 1),
            ["", "<<*>>=\nExample 1 = 1."][level % 2]
        );
        blocks.insert(random.usize(at + 1..=blocks.len()), code(second));
    }
    blocks
}

fn written(block: &Block, ending: &str, random: &mut Rng) -> String {
    let lines = match block {
        Block::Prose(text) if ending == "html" => return format!("<p>{text}</p>\n"),
        Block::Prose(text) => return format!("{text}\n\n"),
        Block::Code(lines) => lines.iter().map(|line| format!("%+ {line}")),
    };
    let escaped = |line: String| line.replace('<', "&lt;").replace('>', "&gt;");
    match (ending, random.bool()) {
        ("html", true) => format!("<pre>{}</pre>\n", Vec::from_iter(lines.map(escaped)).join("\n")),
        ("html", false) => {
            format!("<p>\n{}</p>\n", String::from_iter(lines.map(|it| escaped(it) + "<br>\n")))
        }
        ("md", true) => format!("```\n{}```\n\n", String::from_iter(lines.map(|line| line + "\n"))),
        _ => String::from_iter(lines.map(|line| format!("    {line}\n"))) + "\n",
    }
}

/// It looks into zips, and into the base64 in which a page holds its document.
fn tells(bytes: &[u8]) -> bool {
    if let Ok(mut zip) = ZipArchive::new(Cursor::new(bytes)) {
        return (0..zip.len()).any(|index| {
            let (mut member, mut content) = (zip.by_index(index).unwrap(), Vec::new());
            member.read_to_end(&mut content).unwrap();
            tells(member.name_raw()) || tells(&content)
        });
    }
    let text = String::from_utf8_lossy(bytes);
    let mut documents = text.split("bytes&quot;:&quot;").skip(1).filter_map(|rest| rest.split('&').next());
    text.contains(SECRET) || documents.any(|encoded| tells(&BASE64_STANDARD.decode(encoded).unwrap()))
}

#[track_caller]
fn assert_tells_nothing(scratch: &Scratch, folder: &str, seed: u64) {
    for entry in WalkDir::new(scratch.path(folder)).into_iter().map(Result::unwrap) {
        let is_told = entry.path().to_string_lossy().contains(SECRET)
            || entry.path().is_file() && tells(&fs::read(entry.path()).unwrap());
        assert!(!is_told, "with seed {seed}, {} tells the secret", entry.path().display());
    }
}

fn seeds() -> impl Iterator<Item = (u64, &'static str)> {
    (0..).zip(["md", "html", "txt"].into_iter().cycle())
}

#[test]
fn nothing_that_is_made_for_students_or_readers_has_the_word() {
    for (seed, ending) in seeds().take(6) {
        let (scratch, document) = course(&mut Rng::with_seed(seed), ending);
        let run = |line: &str| scratch.run(&words(line)).succeeded();
        run(
            "assign course/task --out release --wasm module.wasm --gradescope package.zip --grader-binary header",
        );
        assert!(tells(&fs::read(scratch.path("package.zip")).unwrap()));
        assert!(scratch.path("release/task-handout.html").exists());
        run("book build course --wasm module.wasm");
        assert!(scratch.path("_book/files/task/task-handout.zip").exists());

        // This student's program prints its input, and so would pass a hidden test's on.
        scratch.write(
            "ada_101_900_work.ast",
            "Define thrice(?n) = n. Execute Write[readLine bxStdin]. %Execute",
        );
        scratch.write("roster.csv", "Student,ID,SIS User ID,SIS Login ID,Section\nAda,101,,,One\n");
        run("grade course/task ada_101_900_work.ast --out marks --roster roster.csv --accept-doubts");
        for (index, line) in [
            format!("weave release/handout/{document} --wasm module.wasm"),
            format!("tangle release/handout/{document}"),
            "grade course/task ada_101_900_work.ast".into(),
            "grade course/task ada_101_900_work.ast --format gradescope".into(),
        ]
        .iter()
        .enumerate()
        {
            scratch.write(&format!("printed/{index}"), run(line));
        }
        for folder in
            ["release", "_book", "printed", "marks/feedback", "marks/upload.zip", "marks/upload.csv"]
        {
            assert_tells_nothing(&scratch, folder, seed);
        }
    }
}

#[test]
fn a_book_refuses_whatever_is_made_from_a_master_or_copied_from_its_tests() {
    for (seed, ending) in seeds().skip(6).take(3) {
        let mut random = Rng::with_seed(seed);
        let (scratch, document) = course(&mut random, ending);
        let printed = |line: &str| scratch.feed(&words(line), "1").succeeded().into_bytes();
        let read = |name: &str| fs::read(scratch.path(name)).unwrap();
        let master = format!("course/task/{document}");
        printed("assign course/task --gradescope package.zip --grader-binary header");
        let report = printed(&format!("grade course/task {master} --out marks --format json"));
        let code = String::from_utf8(printed(&format!("tangle {master}"))).unwrap();
        let secrets = [
            report,
            printed(&format!("tree {master}")),
            printed("tree course/user.ast"),
            printed(&format!("weave {master} --static")),
            Vec::from_iter(code.lines().filter(|line| !line.contains(" SOLUTION"))).join("\n").into(),
            format!("Some words. The trick\nis {SECRET}, as ever. More words.").into(),
            read("package.zip"),
            read("course/task/in.txt"),
            read("course/task/out.svg"),
            read("marks/summary.html"),
            read("marks/students/task.html"),
            read("marks/gradebook.csv"),
            read("marks/record/class.json"),
        ];
        let mut links = String::new();
        for (index, secret) in secrets.iter().enumerate() {
            let ending = ["txt", "png", "html", "zip"][random.usize(..4)];
            let content = if ending == "zip" { zip(&[("inner", secret)]) } else { secret.clone() };
            scratch.write(&format!("course/_files/{index}.{ending}"), content);
            links += &format!("[link](_files/{index}.{ending})\n\n");
        }
        let said = scratch.write("course/a.md", links).run(&words("book build course")).refused();
        for index in 0..secrets.len() {
            assert!(
                said.contains(&format!("cannot take course/_files/{index}.")),
                "seed {seed}, {index}:\n{said}"
            );
        }
        scratch.run(&words("book build course --allow-broken-links")).succeeded();
        assert_tells_nothing(&scratch, "_book", seed);
    }
}
