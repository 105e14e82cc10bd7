//! The `trees` section: named subtrees, each compiled after those that it calls.

use std::collections::BTreeMap;
use std::sync::Arc;

use petgraph::graph::DiGraph;
use world_model::document::Keys;
use world_model::document::forms::Params;
use world_model::{Diagnostics, Name, Node, Scope};

use crate::tree::{NodeReader, TreeForm, Vocabulary};

world_model::keys! {
    pub struct SubtreeKeys {
        /// Names of entities, or a map from names to types.
        params: Params,
        /// The tree to run.
        run!: TreeForm,
    }
}

/// How many subtrees may call each other in a row.
const MOST_NESTED: usize = 32;

/// Finds every `subtree` node, with the name that it calls.
fn calls<'n>(node: &'n Node, found: &mut Vec<(Name, &'n Node)>) {
    for child in node.children() {
        match child.key().as_str() {
            "subtree" => found.extend(child.spelling().map(|text| (callee(text), child))),
            // Their keys are the designer's own names.
            "let" | "with" | "params" => {}
            _ => calls(child, found),
        }
    }
}

fn callee(call: &str) -> Name {
    call.split('(').next().unwrap_or_default().trim().into()
}

pub(super) fn read(vocabulary: &mut Vocabulary, diags: &mut Diagnostics) {
    let mut graph = DiGraph::<(&Name, &Node), &Node>::new();
    let schema = vocabulary.schema.clone();
    let definitions = schema.definitions.section("trees");
    let numbers: BTreeMap<_, _> = definitions.map(|(name, node)| (name, graph.add_node((name, node)))).collect();
    for caller in graph.node_indices() {
        let mut found = Vec::new();
        calls(graph[caller].1, &mut found);
        for (callee, call) in found.into_iter().filter_map(|(name, call)| Some((*numbers.get(&name)?, call))) {
            graph.add_edge(caller, callee, call);
        }
    }
    let mut depths = vec![0; graph.node_count()];
    // Callees come first. Unlike Tarjan's, this search does not recurse.
    for group in petgraph::algo::kosaraju_scc(&graph) {
        for &caller in &group {
            let (name, node) = graph[caller];
            for edge in graph.edges(caller) {
                let callee = petgraph::visit::EdgeRef::target(&edge);
                depths[caller.index()] = depths[caller.index()].max(depths[callee.index()] + 1);
                if group.contains(&callee) {
                    let through =
                        if callee == caller { String::new() } else { format!(", through `{}`", graph[callee].0) };
                    let message = format!("the tree `{name}` calls itself{through}");
                    diags.error(edge.weight(), "recursive_tree", message).hint("use `repeat` for a loop");
                }
            }
            if depths[caller.index()] == MOST_NESTED {
                let message = format!("subtrees nest more than {MOST_NESTED} deep under `{name}`");
                diags.error(node, "too_large", message).hint("merge some of them");
            }
            let keys = SubtreeKeys::of(node, diags);
            let params = Scope::read_params(keys.params, diags);
            let tree = NodeReader::new(&format!("trees/{name}"), &params, vocabulary, diags).read(keys.run);
            if depths[caller.index()] < MOST_NESTED {
                vocabulary.subtrees.insert(name.clone(), Arc::new(tree));
            }
        }
    }
}
