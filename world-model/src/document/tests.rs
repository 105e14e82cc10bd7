use serde_json::json;

use super::*;
use crate::Json;
use crate::base::{Name, Rng};

fn node(text: &str, format: Format) -> Node {
    parse(text.as_bytes(), format, None).unwrap_or_else(|error| panic!("{text}\n{error}"))
}

fn yaml(text: &str) -> Json {
    node(text, Format::Yaml).to_json()
}

/// As the readers see it: numbers by value, however they were spelt.
fn values(node: &Node) -> Json {
    match &node.content {
        Content::Number(number, _) => crate::base::json_number(*number),
        Content::List(items) => items.iter().map(values).collect(),
        Content::Map(entries) => {
            Json::Object(entries.iter().map(|entry| (entry.key().to_string(), values(entry))).collect())
        }
        Content::Row(_) => values(&node.unpacked()),
        _ => node.to_json(),
    }
}

fn csv(text: &str) -> Json {
    values(&node(text, Format::Csv))
}

#[track_caller]
fn refused(text: &[u8], format: Format, code: &str, at: (u32, u32), words: &str) {
    let error = parse(text, format, None).expect_err("it should be refused");
    assert_eq!((error.code.as_str(), error.line, error.column), (code, Some(at.0), Some(at.1)), "{error}");
    assert!(error.hint.is_some() && error.to_string().contains(words), "{error}");
}

#[test]
fn every_encoding_and_line_ending_gives_the_same_document() {
    let samples = [
        (Format::Yaml, "entities:\n  - id: Žofie\n"),
        (Format::Json, "{\"entities\":\n[{\"id\": \"Žofie\"}]}\n"),
        (Format::Csv, "id\nŽofie\n"),
    ];
    for (format, text) in samples {
        for ending in ["\n", "\r\n", "\r", "\r\r\n"] {
            let text = text.replace('\n', ending);
            let marked = format!("\u{feff}{text}");
            let utf16 = |bytes: fn(u16) -> [u8; 2]| marked.encode_utf16().flat_map(bytes).collect::<Vec<u8>>();
            for bytes in
                [text.into_bytes(), marked.clone().into_bytes(), utf16(u16::to_le_bytes), utf16(u16::to_be_bytes)]
            {
                let document = parse(&bytes, format, None).unwrap();
                assert_eq!(document.to_json(), json!({"entities": [{"id": "Žofie"}]}));
                assert_eq!(document.get("entities").unwrap().items()[0].unpacked().get("id").unwrap().place.value.0, 2);
            }
        }
    }
    refused(b"id\rRen\xe9e\r", Format::Csv, "encoding", (2, 4), "UTF-8");
    refused(b"a\0:\0", Format::Yaml, "encoding", (1, 2), "byte-order mark");
    refused(b"\xff\xfea\0:", Format::Yaml, "encoding", (1, 2), "cut short");
}

#[test]
fn expressions_survive_yaml_punctuation() {
    let expressions = [
        r#"linked(a, "x", b)"#,
        r#"say(b, "Look: you're #1, {friend}]")"#,
        r#"a.job in ["smith", 'cook']"#,
        r#"a.title == "Sir: #2, retired""#,
        r#""smith" == a.job"#,
        r#"'smith' in [x.job for x in near(a, 5)]"#,
        r#"[a, b] == links(c, "x")"#,
        r#"!has_tag(a, "x")"#,
        "! a.dead",
        "not (a.x > 1 or dist(a, b) < max(1, 2)) && a.y = 2",
        "len([x for x in near(a, 3) if x != b]) > 0",
    ];
    for expression in expressions {
        assert_eq!(yaml(&format!("where: {expression}  # note")), json!({"where": expression}));
        assert_eq!(yaml(&format!("where:\n- {expression}\n- x")), json!({"where": [expression, "x"]}));
        assert_eq!(yaml(&format!("where: [{expression}, {expression}]")), json!({"where": [expression, expression]}));
        assert_eq!(yaml(&format!("a: {{where: {expression}, n: 1}}")), json!({"a": {"where": expression, "n": 1}}));
    }
    assert_eq!(yaml("a: [f(x,\n    y), z]"), json!({"a": ["f(x, y)", "z"]}));
    assert_eq!(yaml("set: for x in f(a, b): x.n += 1"), json!({"set": "for x in f(a, b): x.n += 1"}));
    assert_eq!(yaml("- for x in g: for y in g: f(x, y)"), json!([{"for x in g": "for y in g: f(x, y)"}]));
}

#[test]
fn ordinary_yaml_keeps_its_meaning() {
    let cases = [
        ("a: it's 6\" tall # don't \"say\"\nb: [it's, x's]", json!({"a": "it's 6\" tall", "b": ["it's", "x's"]})),
        ("a: sad :( # why)\nb: [f(, g]", json!({"a": "sad :(", "b": ["f(", "g"]})),
        ("a: f(x # y)\nb: g)", json!({"a": "f(x", "b": "g)"})),
        ("a: f(x,\nb: 1", json!({"a": "f(x,", "b": 1})),
        ("a: |\n  \"x [\n  # y\nb: [f(1, 2)]", json!({"a": "\"x [\n# y\n", "b": ["f(1, 2)"]})),
        ("a: 'it''s: [\n  so'\nb: {\"c\":[1,2]}", json!({"a": "it's: [ so", "b": {"c": [1, 2]}})),
        (
            "- no\n- 8:00\n- 007\n- 1e3\n- !!str 5\n- !!int 5\n- ~\n- .inf",
            json!(["no", "8:00", "007", "1e3", "5", 5, null, ".inf"]),
        ),
        ("%YAML 1.2\n---\na: 1\n...\n---\n", json!({"a": 1})),
        ("# nothing\n", json!(null)),
        ("a: &x {p: 1, q: 2}\nb: {q: 3, <<: *x}", json!({"a": {"p": 1, "q": 2}, "b": {"q": 3, "p": 1}})),
        ("a:\n\u{a0}\u{a0}b:\u{a0}x\u{a0}y\nc:\td", json!({"a": {"b": "x\u{a0}y"}, "c": "d"})),
    ];
    for (text, expected) in cases {
        assert_eq!(yaml(text), expected, "{text}");
    }
}

#[test]
fn tabs_are_read_unless_mixed_with_spaces() {
    let expected = json!({"e": [{"id": "a", "attrs": {"n": 1}}]});
    assert_eq!(yaml("e:\n\t- id: a\n\t\tattrs:\n\t\t\tn: 1\n"), expected);
    assert_eq!(yaml("e:\n\t- id: a\n\t  attrs:\n\t\tn: 1\n"), expected);
    assert_eq!(
        node("a:\n\tb:\n\t\tc: d", Format::Yaml).get("a").unwrap().get("b").unwrap().get("c").unwrap().place.value,
        (3, 6)
    );
    refused(b"a:\n  b: 1\n\tc: 2\n", Format::Yaml, "tab", (3, 1), "spaces");
    refused(b"a:\n  b: {}\nc:\n\td: 2\n", Format::Yaml, "tab", (4, 1), "spaces");
}

#[test]
fn what_cannot_be_read_names_its_cause() {
    refused(b"a: 1\nb: 2\na: 3\n", Format::Yaml, "duplicate_key", (3, 1), "line 1");
    refused(b"{\"a\": 1, \"a\": 2}", Format::Json, "duplicate_key", (1, 11), "twice");
    refused(b"a: 1\n---\nb: 2\n", Format::Yaml, "syntax", (3, 1), "second document");
    refused(b"a: [1, 2\nb: 2\n", Format::Yaml, "syntax", (1, 4), "not closed");
    refused(b"a: \"x\nb: 2\n", Format::Yaml, "syntax", (1, 4), "quote");
    refused(b"a: [\"x\" \"y\"]", Format::Yaml, "syntax", (1, 9), "missing comma");
    refused(b"a:\n    b: 1\n  c: 2\n", Format::Yaml, "syntax", (3, 3), "line up");
    refused(b"a: &x [*x]", Format::Yaml, "syntax", (1, 8), "own anchor");
    refused(b"[1, 2,]", Format::Json, "syntax", (1, 7), "comma too many");
    refused(b"{\"a\": NaN}", Format::Json, "syntax", (1, 7), "finite");
    refused(b"name,age\nada,3\n", Format::Csv, "csv_header", (1, 1), "`id`");
    refused(b"id,coin\nada,3,5\n", Format::Csv, "csv_row", (2, 7), "quotes");
    refused(b"id,x,y\nada,,5\n", Format::Csv, "csv_row", (2, 6), "both");
    refused(b"id,job\nada,\"smith\nbo,cook\n", Format::Csv, "syntax", (2, 5), "quote");
    refused(b"id,coin\nada,3\nTotal,3\n", Format::Csv, "csv_row", (3, 1), "totals");
    refused(b"id,Tags,tags\n", Format::Csv, "duplicate_key", (1, 9), "twice");
}

#[test]
fn a_missing_colon_is_marked_on_its_own_line() {
    let cases = [
        ("a:\n  roles\n    x: {}\n", (2, 3)),
        ("a:\n  priority 5\n  roles: {}\n", (2, 3)),
        ("a:\n  roles: {}\n  priority:5\n\n  # Why?\n  cooldown: 1h\n", (3, 3)),
        ("a:\n  when:\n    - day > 1\n  where\n    - a > 1\n    - b > 2\n  phases: []\n", (4, 3)),
        ("phases:\n  - name a\n    play: {}\n", (2, 5)),
        ("a: 1\nb\n", (2, 1)),
    ];
    cases.iter().for_each(|(text, at)| refused(text.as_bytes(), Format::Yaml, "syntax", *at, "lacks its colon"));
}

#[test]
fn a_table_of_links_is_read_as_a_program_for_graphs_saves_it() {
    let table = b"Source,Target,Type,Id,Label,timeset,Weight\na,b,Undirected,0,,,2.5\nb,c,Directed,1,old,,\n";
    let expected = json!({"links": [
        {"from": "a", "to": "b", "weight": 2.5, "type": "friend"},
        {"to": "a", "from": "b", "weight": 2.5, "type": "friend"},
        {"from": "b", "to": "c", "type": "friend"},
    ]});
    for (file, named) in [(Some("data/edges.friend.csv"), None), (Some("edges.csv"), Some("friend"))] {
        assert_eq!(values(&parse_typed(table, Format::Csv, file, named).unwrap()), expected);
    }
    refused(table, Format::Csv, "csv_row", (2, 1), "link_type");
    assert_eq!(parse_typed(b"id\na\n", Format::Csv, None, Some("friend")).unwrap_err().code, "csv_header");
    assert_eq!(
        csv("Source,Target,Type,Wieght\na,b,x,2"),
        json!({"links": [{"from": "a", "to": "b", "type": "x", "wieght": 2}]})
    );
    assert!(csv("id,tags,source,target\na,,b,c").get("entities").is_some());
}

#[test]
fn nesting_and_aliases_are_bounded() {
    for (format, opening) in [(Format::Json, "["), (Format::Json, "{\"a\":"), (Format::Yaml, "["), (Format::Yaml, "- ")]
    {
        assert_eq!(parse(opening.repeat(100_000).as_bytes(), format, None).unwrap_err().code, "too_deep");
    }
    let unclosed = format!("a: {}'{}", "f(".repeat(50_000), "x".repeat(100_000));
    assert_eq!(yaml(&unclosed)["a"], unclosed[3..]);
    let levels = |count: usize, width: usize| -> String {
        (1..count).map(|n| format!("k{n}: &k{n} [{}]\n", format!("*k{}, ", n - 1).repeat(width))).collect()
    };
    let code = |text: String| parse(text.as_bytes(), Format::Yaml, None).unwrap_err().code;
    assert_eq!(code(format!("k0: &k0 x\n{}", levels(12, 9))), "too_many_aliases");
    assert_eq!(code(format!("k0: &k0 {}\n{}", "x".repeat(100_000), levels(2, 1000))), "too_many_aliases");
    assert_eq!(code(format!("k0: &k0 x\n{}", levels(200, 1))), "too_deep");
}

#[test]
fn a_document_may_take_only_so_much_memory_for_its_size() {
    assert_eq!(size_of::<Node>(), 64);
    let many = |start: &str, item: &str, end: &str| format!("{start}{}{end}", item.repeat(800_000));
    for (format, text) in [
        (Format::Json, many("[", "0,", "0]")),
        (Format::Json, many("[", "[[]],", "0]")),
        (Format::Yaml, many("a: [", "0,", "0]")),
        (Format::Yaml, many("{a: [", "1234567,", "0]}")),
        (Format::Csv, many("id\n", "a\nb\n", "")),
    ] {
        assert_eq!(parse(text.as_bytes(), format, None).err().unwrap().code, "too_dense", "{}", &text[..20]);
    }
    assert!(parse(many("[", r#"{"id":"n1234"},"#, "0]").as_bytes(), Format::Yaml, None).is_ok());
}

#[test]
fn a_flood_of_diagnostics_is_cut_short_and_says_so() {
    let document = node(&format!("{{\"{}\": [{}0]}}", "k".repeat(100_000), "0,".repeat(2999)), Format::Json);
    let (mut diags, list) = (Diagnostics::default(), &document.entries(&mut Diagnostics::default())[0]);
    list.items().iter().for_each(|item| _ = diags.warning(item, "odd", "x".repeat(10_000)));
    diags.error(list, "wrong", "the only error");
    let listed = diags.into_vec();
    assert_eq!((listed.len(), &*listed[0].code), (Diagnostics::MOST, "wrong"));
    assert_eq!(listed[999].message, "2002 more are not listed, such as one here");
    assert!(json!(listed).to_string().len() < 3 << 20);
}

#[test]
fn a_word_is_found_however_its_scalar_is_written() {
    let cases = [
        (Format::Yaml, "é: [x, f(\"é\", coim)]"),
        (Format::Yaml, "é: \"é coim\"   # note"),
        (Format::Yaml, "é: 'f(''é'') or coim'"),
        (Format::Yaml, "# é\né: >-\n  é and\n  x or coim\n"),
        (Format::Yaml, "é: |\n  \"é\" == x or\n    coim\n"),
        (Format::Yaml, "é: x and\n   f(a, b) or coim"),
        (Format::Json, "{\"é\":\n \"f(\\\"é\\\") or coim\"}"),
    ];
    for (format, text) in cases {
        let scalar = node(text, format).get("é").unwrap().items().last().unwrap().clone();
        let start = scalar.spelling().unwrap().find("coim").unwrap();
        let mut diags = Diagnostics::default();
        let found = diags.error(&scalar, "x", "x").within(&scalar, start..start + 4);
        let (line, column) = place::after((1, 1), &text[..text.find("coim").unwrap()]);
        assert_eq!((found.line, found.column, found.length), (Some(line), Some(column), Some(4)), "{text}");
    }
}

#[test]
fn spreadsheets_give_the_same_entities() {
    let expected = json!({"entities": [
        {"id": "Žofie", "kind": "npc", "tags": ["a", "b"], "pos": [1.5, -2], "attrs": {"coin": 1234.5}},
        {"id": "no"},
    ]});
    let tables = [
        "id,kind,tags,x,y,coin\nŽofie,npc,\"a,b\",1.5,-2,1234.5\nno,,,,,",
        "```csv\nid,kind,tags,x,y,coin\nŽofie,npc,a;b,1.5,-2,1234.5\nno\n```\n",
        "sep=;\nThe cast, act 1;;\n\n ID ;Kind;TAGS;X;Y;coin;\n;;;\nŽofie;NPC;a, b;1,5;−2;1.234,50;\n\nno\n;;;\n",
        "id\tkind\ttags\tpos\tattrs.coin\t# notes\nŽofie\tnpc\ta|b\t1,5 -2\t1 234,5\tnice\n# a remark\nno\t\t\t\t\t\n",
        ",id, kind, tags, pos, coin\n0, Žofie, npc, \"[a, b]\", \"(1.5, -2)\", \"1,234.5\"\n,id,kind,tags,pos,coin\n1,no\n\u{1a}",
    ];
    for table in tables {
        assert_eq!(csv(table), expected, "{table}");
    }
    let links = json!({"links": [{"from": "a", "type": "x", "to": "b \"c\"", "weight": 0.07}]});
    assert_eq!(csv("From;Type;To;Weight\na;x;\"b \"\"c\"\"\";7 %"), links);
    assert_eq!(node("id\n007\n=\"08\"", Format::Csv).to_json(), json!({"entities": [{"id": "007"}, {"id": "08"}]}));
}

#[test]
fn a_mark_that_may_be_decimal_or_thousands_is_settled_by_the_table_or_refused() {
    let coin = |table: &str| {
        let (document, mut diags) = (node(table, Format::Csv), Diagnostics::default());
        let row = document.get("entities").unwrap().items()[0].unpacked();
        let cell = row.get("attrs").unwrap().get("coin").unwrap();
        cell.number(&mut diags).ok_or_else(|| diags.into_vec().remove(0).to_string())
    };
    assert_eq!(coin("id,coin\na,1.234"), Ok(1.234));
    assert_eq!(coin("id;coin\na;1,234\nb;0,5"), Ok(1.234));
    assert_eq!(coin("id;coin\na;1.234\nb;0,5"), Ok(1234.0));
    assert_eq!(coin("id,coin\na,\"1,234\"\nb,0.5"), Ok(1234.0));
    assert_eq!(coin("id;coin\na;0,125"), Ok(0.125));
    for table in ["id;coin\na;1.234", "id;coin\na;1,234", "id,coin\na,\"1,234\"", "id;coin\na;1,234\nb;0,5\nc;0.5"] {
        assert!(coin(table).unwrap_err().contains("or 1234"), "{table}");
    }
}

#[test]
fn headings_find_declared_attributes() {
    let document = node("id,Max HP,Speed,radius,Other\na,3,4,5,6", Format::Csv);
    let declared = [Name::new("maxHp"), Name::new("speed")];
    let row = document.get("entities").unwrap().items()[0].fit_columns(declared.iter());
    assert_eq!(values(&row), json!({"id": "a", "radius": 5, "attrs": {"maxHp": 3, "Other": 6, "speed": 4}}));
}

#[test]
fn yes_is_true_only_without_quotes() {
    let (document, mut diags) = (node("[yes, Off, \"yes\", 1, \"true\"]", Format::Yaml), Diagnostics::default());
    let read: Vec<_> = document.items().iter().map(|item| item.bool(&mut diags)).collect();
    assert_eq!(read, [Some(true), Some(false), None, None, Some(true)]);
}

const PIECES: [&str; 36] = [
    "a",
    "é",
    "id",
    "f(",
    ")",
    "(",
    "[",
    "]",
    "{",
    "}",
    ",",
    ";",
    ": ",
    ":",
    " ",
    "  ",
    "\n",
    "\t",
    "- ",
    "\"",
    "'",
    "\\",
    "#",
    " #",
    "!",
    "&a ",
    "*a",
    "<<: ",
    "|",
    ">",
    "1",
    "0.5",
    " == ",
    "for x in ",
    "\u{a0}",
    "---\n",
];

#[test]
fn no_text_panics_and_json_agrees_with_serde() {
    let mut rng = Rng::new(1);
    for _ in 0..20_000 {
        let text: String = (0..rng.below(14)).map(|_| PIECES[rng.below(PIECES.len())]).collect();
        for (format, start) in [(Format::Yaml, ""), (Format::Yaml, "k:\n\t- "), (Format::Csv, "id,pos,n\n")] {
            match parse(format!("{start}{text}").as_bytes(), format, None) {
                Ok(document) => {
                    assert!(!document.to_json().to_string().contains(|c| ('\u{fdd0}'..'\u{fdf0}').contains(&c)))
                }
                Err(error) => assert!(error.line.is_some() && error.hint.is_some(), "{text:?}: {error}"),
            }
        }
        let ours = parse(text.as_bytes(), Format::Json, None).ok().map(|document| document.to_json());
        if !text.contains('\t') {
            assert_eq!(ours, serde_json::from_str(&text).ok(), "{text:?}");
        }
    }
}
