//! Finds conditions that no world can satisfy. It misses many, but what it finds is certain.
//!
//! Each comparison is an edge in a graph of quantities, from the lesser to the greater, and a bool is a quantity that is
//! 0 or 1. A circle with a strict edge in it cannot be.

use petgraph::algo::{astar, kosaraju_scc};
use petgraph::graph::{DiGraph, NodeIndex};
use petgraph::visit::EdgeRef;
use rustc_hash::FxHashMap;
use world_model::expr::Cmp;
use world_model::{AttrId, Name, Schema};

use super::Pattern;
use crate::pattern::term::{Digester, Interval, Term, Var};

#[derive(Clone, Copy)]
struct Inequality {
    strict: bool,
    /// `None` for what is true of every cast.
    condition: Option<usize>,
}

struct KnownFacts<'p> {
    pattern: &'p Pattern,
    schema: &'p Schema,
    digester: Digester<'p>,
    graph: DiGraph<(), Inequality>,
    nodes: FxHashMap<u64, NodeIndex>,
    constants: Vec<(f64, NodeIndex)>,
    unequal: Vec<(NodeIndex, NodeIndex, usize)>,
    /// Texts that an attribute must be among, or must not.
    texts: Vec<(Var, AttrId, &'p [Name], bool, usize)>,
}

/// Some conditions that never hold together, in order.
pub(super) fn contradiction(pattern: &Pattern, schema: &Schema) -> Option<Vec<usize>> {
    let plan = pattern.plan();
    let digester = Digester::new(schema, plan.variables.roles.len());
    let (graph, nodes, constants, unequal, texts) = Default::default();
    let mut facts = KnownFacts { pattern, schema, digester, graph, nodes, constants, unequal, texts };
    // A group that may be empty satisfies whatever is asked of its members.
    for clause in
        plan.clauses.iter().filter(|clause| clause.binds.iter().all(|bind| pattern.roles()[bind.role].min > 0))
    {
        clause.binds.iter().for_each(|bind| facts.digester.names[bind.var] = bind.role as u64);
        let one_each = clause.binds.iter().all(|a| clause.binds.iter().all(|b| a == b || a.role != b.role));
        if one_each {
            facts.learn(&clause.test, true, clause.condition);
        }
    }
    let mut conditions = facts.circle().or_else(|| facts.text_clash())?;
    conditions.sort_unstable();
    conditions.dedup();
    Some(conditions)
}

impl<'p> KnownFacts<'p> {
    fn learn(&mut self, term: &'p Term, truth: bool, condition: usize) {
        let order = |strict| Inequality { strict, condition: Some(condition) };
        let (cmp, left, right) = match term {
            Term::Not(inner) => return self.learn(inner, !truth, condition),
            Term::Present(_, ways) if !matches!(ways[0], Term::Same(..)) => {
                return self.learn(&ways[0], truth, condition);
            }
            Term::Compare(cmp, sides) if truth => (*cmp, self.node(&sides[0]), self.node(&sides[1])),
            _ => (Cmp::Eq, self.node(term), self.node(&Term::Const(truth.into()))),
        };
        if let Term::TextIn(var, attr, texts) = term {
            self.texts.push((self.digester.names[*var] as Var, *attr, texts, truth, condition));
        }
        match cmp {
            Cmp::Lt | Cmp::Le => _ = self.graph.add_edge(left, right, order(cmp == Cmp::Lt)),
            Cmp::Gt | Cmp::Ge => _ = self.graph.add_edge(right, left, order(cmp == Cmp::Gt)),
            Cmp::Eq => self.graph.extend_with_edges([(left, right, order(false)), (right, left, order(false))]),
            Cmp::Ne => self.unequal.push((left, right, condition)),
        }
    }

    fn node(&mut self, term: &Term) -> NodeIndex {
        let digest = self.digester.digest(term);
        if let Some(&node) = self.nodes.get(&digest) {
            return node;
        }
        let node = self.graph.add_node(());
        self.nodes.insert(digest, node);
        if let Term::Const(value) = term {
            self.constants.push((*value, node));
        } else {
            let (Interval { low, high }, always) = (self.limits(term), Inequality { strict: false, condition: None });
            let [low, high] = [low, high].map(|limit| self.node(&Term::Const(limit)));
            self.graph.extend_with_edges([(low, node, always), (node, high, always)]);
        }
        node
    }

    fn limits(&self, term: &Term) -> Interval {
        let role = |var: &Var| self.pattern.plan().variables.roles[*var];
        match term {
            Term::Len(group) => {
                Interval::new(self.pattern.roles()[*group].min as f64, self.pattern.roles()[*group].max as f64)
            }
            Term::Tag(var, tag) if role(var).is_some_and(|role| self.pattern.roles()[role].tags.contains(tag)) => {
                Interval::point(1.0)
            }
            Term::Same(a, b) if a == b => Interval::point(1.0),
            // Nobody holds two roles.
            Term::Same(a, b) if role(a).zip(role(b)).is_some_and(|(a, b)| a != b) => Interval::point(0.0),
            Term::Member(var, group) if role(var).is_some_and(|role| role != *group) => Interval::point(0.0),
            Term::Abs(_) => Interval::POSITIVE,
            _ => term.widest(self.schema),
        }
    }

    fn circle(&mut self) -> Option<Vec<usize>> {
        self.constants.sort_by(|a, b| a.0.total_cmp(&b.0));
        for pair in self.constants.windows(2) {
            self.graph.add_edge(pair[0].1, pair[1].1, Inequality { strict: true, condition: None });
        }
        let mut circles = vec![0; self.graph.node_count()];
        for (number, nodes) in kosaraju_scc(&self.graph).into_iter().enumerate() {
            nodes.into_iter().for_each(|node| circles[node.index()] = number);
        }
        let equal = |a: NodeIndex, b: NodeIndex| circles[a.index()] == circles[b.index()];
        if let Some(edge) =
            self.graph.edge_references().find(|edge| edge.weight().strict && equal(edge.source(), edge.target()))
        {
            return Some(self.reasons(edge.target(), edge.source()).chain(edge.weight().condition).collect());
        }
        let &(a, b, condition) = self.unequal.iter().find(|(a, b, _)| equal(*a, *b))?;
        Some(self.reasons(a, b).chain(self.reasons(b, a)).chain([condition]).collect())
    }

    /// The fewest conditions that make one quantity no more than another.
    fn reasons(&self, lesser: NodeIndex, greater: NodeIndex) -> impl Iterator<Item = usize> {
        let found = astar(
            &self.graph,
            lesser,
            |node| node == greater,
            |edge| u32::from(edge.weight().condition.is_some()),
            |_| 0,
        );
        let path = found.map(|(_, path)| path).unwrap_or_default();
        (1..path.len()).filter_map(move |step| {
            self.graph.edges_connecting(path[step - 1], path[step]).map(|edge| edge.weight().condition).min()?
        })
    }

    fn text_clash(&self) -> Option<Vec<usize>> {
        let mut left = FxHashMap::<(Var, AttrId), (Vec<Name>, Vec<usize>)>::default();
        let (among, not_among): (Vec<_>, Vec<_>) = self.texts.iter().copied().partition(|(.., truth, _)| *truth);
        for (var, attr, texts, truth, condition) in among.into_iter().chain(not_among) {
            if truth {
                left.entry((var, attr)).or_insert_with(|| (texts.to_vec(), vec![condition]));
            }
            let Some((allowed, conditions)) = left.get_mut(&(var, attr)) else { continue };
            let before = allowed.len();
            allowed.retain(|text| texts.contains(text) == truth);
            conditions.extend((allowed.len() < before).then_some(condition));
            if allowed.is_empty() {
                return Some(conditions.clone());
            }
        }
        None
    }
}
