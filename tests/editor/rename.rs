//! Renaming, which must change every mention of a name and nothing that a program means.

use serde_json::{Value, json};

use crate::client::{Client, bytes};

/// In `marked`, each `«name»` is to become `new`, from whichever of them it is asked for.
#[track_caller]
fn renames(client: &mut Client, file: &str, marked: &str, new: &str) {
    let parts: Vec<&str> = marked.split(['«', '»']).collect();
    let expected: String =
        parts.iter().enumerate().map(|(at, &it)| if at % 2 == 1 { new } else { it }).collect();
    let found = client.edit(file, &parts.concat());
    assert!(found.iter().all(|it| it["severity"] != 1), "{found:?}");
    for mention in (1..parts.len()).step_by(2) {
        let texts = client.renamed(file, parts[..mention].concat().len(), new).unwrap();
        assert_eq!(texts, [(file.to_owned(), expected.clone())]);
    }
}

#[test]
fn every_kind_of_mention_is_renamed() {
    let mut client = Client::start(&[]);
    #[rustfmt::skip]
    let cases = [
        ("z", "Define f(?«x», ?«x») = «x» + (?x => x) «x». %% x\nLet x = \"x\"."),
        ("z", "Let «x» = 1. Define case f «x» = 0 else f ?y = y %Define"),
        ("z", "Execute Extract [$(?«n»)] from bxStdin. Writeln[$«n»]. %Execute"),
        ("ok?", "Expect «f»: (Integer, Integer) -> Boolean. Define «f»(?a, ?b) = a < b. Example 1 _«f»_ 2."),
        ("g'", "Define «f» by all case «f» 0 = 1 case «f» ?n = «f» 0 %Define"),
        ("Say", "Define «P» ?n. = Writeln[$n]. %Define Execute «P» 1 %«P» «P» 3. («P» 2 %«P») %Execute"),
        ("Wood", "Species «T» = leaf | node(«T»). Abbrev U = [«T»]. Define T. = T. %Define"),
        ("tip", "Species T = «leaf» | node(T). Define case f «leaf» = 0 else f ? = f «leaf» %Define"),
        ("at", "Species S = s(«pc»: Integer). Define go(?m, ?pc) = m{«pc» := pc}. Example «pc»(s 1) = 1."),
        ("b", "Package a export Expect «a»: Integer. implementation Let «a» = 1. %Package"),
        ("z", "Assume w, «x»: (Real). Define f ?«x» = «x» + «x»."),
        ("é", "Execute Var «b» := 0. For ?i from [1] do Assign «b» := !«b» + i. %For %Execute"),
        ("map", "Define f ?«x» = «x». Example map f [1] = [1]."),
    ];
    for (new, marked) in cases {
        renames(&mut client, "a.ast", marked, new);
    }
    let chunk = "x\n\n%+ Define f ?«x» = <<twice>>.\n%+ Define g ?«x» = <<twice>>.\n%+ Let x = 0.\n\n\
                 %+ <<twice>>=\n%+ «x» + «x»\n";
    renames(&mut client, "b.md", chunk, "z");
    let page =
        "<p>é</p><pre>\r\n%+ Let «caf&eacute;» = 1.\r\n%+ Example \"😀\" &lt; $<b>«café»</b>.\r\n</pre>";
    renames(&mut client, "c.html", page, "tea");
    client.finish();
}

#[test]
fn what_stands_in_and_around_a_name_keeps_its_meaning() {
    let mut client = Client::start(&[]);
    #[rustfmt::skip]
    let cases = [
        ("a.html", "<pre>%+ Let x<b>1</b> = 1. Example x1 = 1.</pre>", "<pre>%+ Let z<b></b> = 1. Example z = 1.</pre>"),
        ("b.ast", "Assume x: Real. Define f ?x = x; g ?x = x.", "Assume x, z: Real. Define f ?x = x; g ?z = z."),
        ("c.ast", "Assume x, z: Real. Define f ?x = x.", "Assume x, z: Real. Define f ?z = z."),
        ("d.ast", "Let wrong = 1 + true. Define f ?x = x.", "Let wrong = 1 + true. Define f ?z = z."),
    ];
    for (file, before, after) in cases {
        client.edit(file, before);
        assert_eq!(
            client.renamed(file, before.rfind('x').unwrap(), "z"),
            Ok(vec![(file.into(), after.into())])
        );
    }
    client.finish();
}

#[test]
fn a_rename_that_would_do_harm_is_refused_with_the_reason() {
    let mut client = Client::start(&[]);
    #[rustfmt::skip]
    let cases = [
        ("Example ‸length [] = 0.", "size", "`length` belongs to the library"),
        ("‸Let x = 1.", "y", "Only a name that your program defines"),
        ("Expect x: ‸Integer.", "Int", "Only a name that your program defines"),
        ("Assume ‸x: Real. Define f ?x = x; g ?x = x.", "y", "Only a name that your program defines"),
        ("Let ‸x = 1.", "when", "`when` is a reserved word"),
        ("Let ‸x = 1.", "", "is not a name"),
        ("Let ‸x = 1.", "a b", "is not a name"),
        ("Let ‸x = 1.", "?y", "is not a name"),
        ("Let ‸x = 1.", "y_", "is not a name"),
        ("Let ‸x = 1.", "Y", "starts with a capital"),
        ("Species ‸T = t.", "u", "as the name of a type"),
        ("Let ‸x = 1. Let y = 2.", "y", "`y` is defined twice"),
        ("Define f(?‸x, ?y) = 0.", "y", "that name is taken"),
        ("Let y = 1. Define f ?‸x =\n x + y.", "y", "mixed up with this one on line 2 of a.ast"),
        ("Let ‸x = 1. Define f ?y = x + y.", "y", "that name is taken"),
        ("Define ‸f ? = 1. Example length [] = 0.", "length", "that name is taken"),
        ("Species ‸T = t. Expect n: Integer.", "Integer", "that name is taken"),
        ("Species T = leaf. Define f ?‸x = 1.", "leaf", "would have an error"),
        ("Assume y: Natural. Define f ?‸x = x.", "y", "an `Assume` would change the type"),
        ("Define ‸f(?a, ?b) = a. Example 1 + 2 _f_ 3 = 3.", "div", "would be read in another way"),
        ("Let ‸x = 1.\nLet y = (x +.", "z", "An error hides what `x` means on line 2"),
        ("Let ‸x = 1.\nLet y = z.", "z", "An error hides what `z` means on line 2"),
    ];
    for (marked, new, reason) in cases {
        client.edit("a.ast", &marked.replace('‸', ""));
        let refusal = client.renamed("a.ast", marked.find('‸').unwrap(), new).expect_err(marked);
        assert!(refusal.contains(reason), "{marked}: {refusal}");
    }
    let text = "%+ Define f ?length = <<it>>.\n%+ Let n = <<it>> [].\n\n%+ <<it>>=\n%+ length\n";
    client.edit("b.md", text);
    assert!(client.renamed("b.md", text.find("length").unwrap(), "n").unwrap_err().contains("library"));
    client.finish();
}

#[test]
fn files_on_disk_that_define_or_import_the_name_are_renamed_too() {
    let mut client = Client::start(&[
        ("lib/the lib.ast", "\u{FEFF}Define twice ?n = n + n."),
        ("deep/er/user.md", "twice\n\n%+ Import \"../../lib/the lib\".\n%+ Let four = twice 2.\n"),
        ("top.ast", "Import \"odd.code\"."),
        ("odd.code", "%+ Import \"lib/the lib\". Let six = twice 3."),
        ("own.ast", "Import \"lib/the lib\". Let twice = 2."),
        ("bystander.ast", "Import \"lib/the lib\". Example length [] = 0."),
        ("stranger.ast", "Let twice = (."),
    ]);
    let text = "Import \"lib/the lib\". Example twice 1 = 2.";
    client.edit("a.ast", text);
    let at = text.find("twice").unwrap();
    let expected = [
        ("a.ast", "Import \"lib/the lib\". Example double 1 = 2."),
        ("deep/er/user.md", "twice\n\n%+ Import \"../../lib/the lib\".\n%+ Let four = double 2.\n"),
        ("lib/the lib.ast", "Define double ?n = n + n."),
        ("odd.code", "%+ Import \"lib/the lib\". Let six = double 3."),
    ];
    assert_eq!(client.renamed("a.ast", at, "double").unwrap(), expected.map(|(a, b)| (a.into(), b.into())));
    let references = client.ask_at("references", "a.ast", at);
    let files: Vec<&Value> = references.as_array().unwrap().iter().map(|it| &it["uri"]).collect();
    assert_eq!(json!(files), json!(expected.map(|(name, _)| client.uri(name))));

    assert!(client.renamed("a.ast", at, "length").unwrap_err().contains("line 1 of bystander.ast"));
    client.scratch.write("old.ast", b"Import \"lib/the lib\". Let n = twice 1. %% caf\xE9");
    assert!(client.renamed("a.ast", at, "double").unwrap_err().contains("old.ast uses this name"));
    client.finish();
}

#[test]
fn the_name_is_offered_without_its_mark() {
    let mut client = Client::start(&[]);
    let text = "<pre>%+ Define f ?caf&eacute; = 1.</pre>";
    client.edit("a.html", text);
    let offer = client.ask("prepareRename", "a.html", "f ");
    assert_eq!((&text[bytes(text, &offer["range"])], &offer["placeholder"]), ("caf&eacute;", &json!("café")));
    client.finish();
}

#[test]
fn renaming_a_variant_warns_that_output_may_change() {
    let mut client = Client::start(&[]);
    renames(&mut client, "a.ast", "Species T = «leaf». Execute Writeln[$«leaf»]. %Execute", "tip");
    let message = client.await_message("window/showMessage");
    assert!(message["message"].as_str().unwrap().contains("had `leaf` will have `tip`"));
    client.finish();
}
