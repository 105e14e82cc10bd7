//! The JSON Schema for editors, held to the readers and to the content that we ship.

use std::collections::BTreeSet;
use std::path::Path;

use authoring::scenario::{Suite, is_suite};
use serde_json::{Map, Value, json};
use stage::document::{Format, parse};
use stage::{Diagnostics, Node, Stage};

use super::{ROOT, Studio, run};

/// No reader has a key like it, so each answers by listing the keys that it does have.
const STRAY: &str = "zzzzzzzzzzzzzzzzzzzzzzzzzzzzzz";

struct Schema(Value);

fn items(list: &Value) -> &[Value] {
    list.as_array().map_or(&[], Vec::as_slice)
}

fn entries(map: &Value) -> impl Iterator<Item = (&String, &Value)> {
    map.as_object().into_iter().flatten()
}

impl Schema {
    fn new() -> Self {
        Self(run(Path::new(ROOT), "schema").json(0))
    }

    fn referred(&self, schema: &Value) -> Option<&Value> {
        self.0.pointer(&schema["$ref"].as_str()?[1..])
    }

    /// An object with only its required keys. Their values are wrong, which does not stop a reader.
    fn least(schema: &Value) -> Map<String, Value> {
        items(&schema["required"]).iter().map(|key| (key.as_str().unwrap().into(), json!("x"))).collect()
    }

    /// For each object with fixed keys: a value with a stray key in that object, and the keys that it should have.
    fn probes<'s>(&'s self, schema: &'s Value, seen: &mut Vec<&'s Value>) -> Vec<(Value, &'s Value)> {
        let mut probes = Vec::new();
        let mut within = |inner: &'s Value, wrap: &dyn Fn(Value) -> Value| {
            probes.extend(self.probes(inner, seen).into_iter().map(|(value, keys)| (wrap(value), keys)));
        };
        let with =
            |key: &str, value| Value::Object(Self::least(schema).into_iter().chain([(key.into(), value)]).collect());
        let branches = ["allOf", "anyOf", "oneOf"].into_iter().flat_map(|key| items(&schema[key]));
        branches.for_each(|branch| within(branch, &|value| value));
        schema.get("items").into_iter().for_each(|item| within(item, &|value| json!([value])));
        schema.get("additionalProperties").into_iter().for_each(|named| within(named, &|value| json!({"x": value})));
        entries(&schema["properties"]).for_each(|(key, inner)| within(inner, &|value| with(key, value)));
        probes.extend(schema.get("properties").map(|keys| (with(STRAY, json!(1)), keys)));
        if let Some(referred) = self.referred(schema).filter(|referred| !seen.contains(referred)) {
            seen.push(referred);
            probes.extend(self.probes(referred, seen));
        }
        probes
    }

    /// Why `value` does not fit the schema.
    fn misfit(&self, value: &Value) -> Option<String> {
        let (mut compiler, mut schemas) = (boon::Compiler::new(), boon::Schemas::new());
        compiler.add_resource("urn:callboard", self.0.clone()).unwrap();
        let index = compiler.compile("urn:callboard", &mut schemas).unwrap();
        schemas.validate(value, index).err().map(|error| format!("{error:#}"))
    }
}

/// The keys that the reader lists for the object that has the stray one.
fn keys_of_the_reader(document: &Value) -> Option<BTreeSet<String>> {
    let (node, mut diags) = (Node::from_json(document), Diagnostics::default());
    let found = if is_suite(&node) {
        Suite::read(&node, &mut diags);
        diags.into_vec()
    } else {
        Stage::new("probe", 1, 1).content(&[node], false).err()?.diagnostics
    };
    let listed = found
        .iter()
        .filter(|found| found.path.ends_with(STRAY))
        .find_map(|found| found.hint.as_ref()?.strip_prefix("expected one of: "))?;
    Some(listed.split(", ").map(str::to_owned).collect())
}

#[test]
fn the_schema_and_the_readers_have_the_same_keys_and_each_is_described() {
    let (schema, mut faults) = (Schema::new(), Vec::new());
    let roots = [&schema.0["definitions"]["Content"], &schema.0["definitions"]["Suite"]];
    let mut seen = roots.to_vec();
    let probes: Vec<_> = roots.iter().flat_map(|root| schema.probes(root, &mut seen)).collect();
    for (document, properties) in &probes {
        let keys: BTreeSet<_> = entries(properties).map(|(key, _)| key.clone()).collect();
        let undescribed = entries(properties).filter(|(_, property)| !property["description"].is_string());
        faults.extend(undescribed.map(|(key, _)| format!("`{key}` has no description in {document}")));
        match keys_of_the_reader(document) {
            Some(read) if read == keys => {}
            Some(read) => faults.push(format!("only one has {:?} in {document}", read.symmetric_difference(&keys))),
            None => faults.push(format!("no reader lists its keys in {document}")),
        }
    }
    let objects = schema.0.to_string().matches(r#""additionalProperties":false"#).count();
    assert!(
        faults.is_empty() && probes.len() == objects && objects > 70,
        "{} probes:\n{}",
        probes.len(),
        faults.join("\n").replace(STRAY, "?")
    );
}

#[test]
fn the_village_and_the_starter_fit_the_schema() {
    let (schema, studio) = (Schema::new(), Studio::new());
    let misfit = |node: Node| schema.misfit(&node.to_json());
    let files =
        [Path::new(ROOT).join("examples/village"), studio.path("town")].into_iter().flat_map(walkdir::WalkDir::new);
    let files: Vec<_> = files
        .map(|entry| entry.unwrap().into_path())
        .filter(|path| path.extension().is_some_and(|ending| ending == "yaml"))
        .collect();
    let read = |path| parse(&std::fs::read(path).unwrap(), Format::Yaml, None).unwrap();
    let misfits: Vec<_> = files.iter().filter_map(|path| Some((path, misfit(read(path))?))).collect();
    assert!(misfits.is_empty() && files.len() > 24, "{misfits:#?}");
    let wrong = Node::from_json(&json!({"tasks": {"t": {"run": [{"wait": 1}, {"dance": 1}]}}}));
    let why = misfit(wrong).unwrap();
    assert!(why.contains("/tasks/t/run/1") && why.contains("'dance'"), "{why}");
}
