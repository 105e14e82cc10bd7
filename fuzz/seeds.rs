//! Writes a starting corpus for a target: `seeds TARGET CONTENT-FOLDER CORPUS-FOLDER`.

use std::path::Path;

use stage::document::{Format, parse};
use stage::{Json, Stage, Time};

// Only for the coverage callbacks, with which everything here is built.
use libfuzzer_sys as _;

/// Small enough to mutate well. The first has a scene, a task, a walk, a seat and a message under way. The second has a
/// deck, a newcomer, walls, steering, senses, a state machine and a contest.
const WORLDS: [&str; 2] = [include_str!("small_world.yaml"), include_str!("varied_world.yaml")];
const FORMAT_1: &[u8] = include_bytes!("../api/tests/fixtures/format-1.save");

fn files(path: &Path) -> Vec<Vec<u8>> {
    match path.read_dir() {
        Ok(entries) => entries.flat_map(|entry| files(&entry.unwrap().path())).collect(),
        Err(_) => vec![std::fs::read(path).unwrap()],
    }
}

fn texts(json: &Json) -> Vec<Vec<u8>> {
    match json {
        Json::String(text) => vec![text.replace("self", "a").into_bytes()],
        Json::Array(items) => items.iter().flat_map(texts).collect(),
        Json::Object(map) => map.values().flat_map(texts).collect(),
        _ => Vec::new(),
    }
}

fn packed(save: &[u8]) -> &[u8] {
    &save[stage::SAVE_MAGIC.len() + 4..save.len() - 32]
}

fn saved_records(world: &str) -> Vec<Vec<u8>> {
    let mut stage = Stage::new("seed", 1, 1);
    stage.content(&[parse(world.as_bytes(), Format::Yaml, None).unwrap()], false).unwrap();
    let records = |_| {
        stage.advance(Time::SECOND.times(7), false);
        let save = stage.save();
        zstd::decode_all(packed(&save)).unwrap()
    };
    (0..12).map(records).collect()
}

fn main() {
    let [_, target, content, corpus] = <[String; 4]>::try_from(Vec::from_iter(std::env::args())).unwrap();
    let mut files = files(content.as_ref());
    files.extend(WORLDS.map(Vec::from));
    files.extend([b"id;pos;tags\nada;\"1,5 2\";old".into()]);
    let documents: Vec<_> =
        files.iter().filter_map(|file| Some(parse(file, Format::Yaml, None).ok()?.to_json())).collect();
    let seeds: Vec<_> = match target.as_str() {
        "expression" => documents.iter().flat_map(texts).collect(),
        "content" => files.into_iter().chain(documents.iter().map(|json| json.to_string().into_bytes())).collect(),
        _ => {
            let first = miniz_oxide::inflate::decompress_to_vec(packed(FORMAT_1)).unwrap();
            WORLDS.into_iter().flat_map(saved_records).chain([first]).collect()
        }
    };
    for (number, seed) in seeds.iter().enumerate() {
        std::fs::write(Path::new(&corpus).join(format!("seed-{number}")), seed).unwrap();
    }
}
