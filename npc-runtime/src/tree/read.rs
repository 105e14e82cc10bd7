//! From a document to a `Tree`.  Each family in `nodes` has the readers of its own keys.

use serde_json::json;
use world_model::document::{Form, KeySchema, Keys, Schemas};
use world_model::expr::Place;
use world_model::{Diagnostics, Expr, Formula, Json, Name, Node, Scope, Type, Value};

use super::op::*;
use super::{ChildWaits, NodeId, NodeLabel, SELF, Traits, Tree, TreeKind, TreeNode, Vocabulary};

const SEQUENCE: NodeOp = NodeOp::Composite(Composite::InOrder(Order::Sequence));

/// What a family of nodes must say about itself before any of them runs: its keys, and each node's traits.
pub(crate) trait Syntax {
    const KINDS: &[NodeKind];

    fn traits(&self, children: ChildWaits) -> Traits;
}

/// Reads what stands under a node's key. `None` follows a reported mistake.
pub(crate) type ReadNode = fn(&mut NodeReader, &Node, &mut NodeDraft) -> Option<NodeOp>;

/// One key that a node can be written with.
pub(crate) struct NodeKind {
    pub key: &'static str,
    pub read: ReadNode,
    description: &'static str,
    schema: fn(&mut Schemas) -> Json,
}

impl NodeKind {
    /// `F` is the form of what stands under the key.
    pub const fn new<F: Form<'static>>(key: &'static str, description: &'static str, read: ReadNode) -> Self {
        Self { key, read, description, schema: F::schema }
    }

    pub fn all() -> impl Iterator<Item = &'static Self> + Clone {
        macro_rules! kinds {
            ([$($family:ident),*]) => { [$($family::KINDS),*] };
        }
        with_families!(kinds!()).into_iter().flatten()
    }
}

world_model::forms! {
    /// A tree, or a list of trees that stands for their sequence. It is read as a node, since it needs a scope.
    pub TreeForm -> &'n Node: |node, _| Some(node), |schemas| schemas.refer::<Self>("Tree", tree_schema);
}

fn tree_schema(schemas: &mut Schemas) -> Json {
    let key = |kind: &NodeKind| KeySchema {
        name: kind.key,
        description: kind.description,
        required: false,
        schema: (kind.schema)(schemas),
    };
    let keys = NodeKind::all().map(key).collect();
    let mut node = schemas.object("", keys);
    node["maxProperties"] = 1.into();
    json!({"anyOf": [{"type": "array", "items": TreeForm::schema(schemas), "description": "A sequence."}, node]})
}

fn kind(key: &str) -> Option<&'static NodeKind> {
    NodeKind::all().find(|kind| kind.key == key)
}

/// A node whose children are being read.
pub(crate) struct NodeDraft {
    path: String,
    children: Vec<NodeId>,
    depth: usize,
    /// The frame of the next child, and one past the last frame that any child needs.
    frames: (usize, usize),
    /// Whether the children can be active together.
    pub side_by_side: bool,
    pub text: Option<Name>,
}

/// Compiles one tree.
pub(crate) struct NodeReader<'r> {
    pub vocabulary: &'r Vocabulary,
    pub diags: &'r mut Diagnostics,
    pub scope: Scope,
    pub tree: Tree,
    pub kind: TreeKind,
    /// Set for a handler, which must be over at once.
    instant: bool,
    writable: bool,
}

impl<'r> NodeReader<'r> {
    /// For a tree that sees no names but its own.
    pub fn new(key: &str, params: &[(Name, Type)], vocabulary: &'r Vocabulary, diags: &'r mut Diagnostics) -> Self {
        Self::within(Scope::new(&vocabulary.schema), key, params, vocabulary, diags)
    }

    pub fn within(
        scope: Scope,
        key: &str,
        params: &[(Name, Type)],
        vocabulary: &'r Vocabulary,
        diags: &'r mut Diagnostics,
    ) -> Self {
        let tree = Tree {
            key: key.into(),
            edition: scope.schema().edition.clone(),
            nodes: Vec::new(),
            frames: 0,
            height: 0,
            variables: vec!["self".into()],
            params: params.to_vec(),
            watches_variables: false,
            cues: Vec::new(),
        };
        let mut reader =
            Self { vocabulary, diags, scope, tree, kind: TreeKind::Plain, instant: false, writable: false };
        reader.scope.bind("self", Type::Entity, Place::Slot(SELF));
        params.iter().for_each(|(name, ty)| _ = reader.constant(name, ty.clone()));
        reader
    }

    pub fn of_kind(self, kind: TreeKind) -> Self {
        Self { kind, ..self }
    }

    pub fn instant(self) -> Self {
        Self { instant: true, ..self }
    }

    /// A tree that does nothing stands in for a missing `node`, which is already reported.
    pub fn read(self, node: Option<&Node>) -> Tree {
        self.read_as("sequence", |reader, draft| {
            reader.child(node, draft);
            SEQUENCE
        })
    }

    /// A tree that first walks to the entity in the variable `place`, unless the NPC is there.
    pub fn read_at(self, place: usize, node: Option<&Node>) -> Tree {
        self.read_as("visit", |reader, draft| {
            draft.side_by_side = true;
            reader.add("do", "/go".into(), draft, |reader, walk| {
                let text = reader.tree.variables[place].clone();
                walk.text = Some(format!("go_to({text})").into());
                let target = Formula { expr: Expr::leaf(world_model::expr::Op::Slot(place), Type::Entity), text };
                Some(reader.go(reader.vocabulary.walk.clone(), vec![target], walk))
            });
            reader.child(node, draft);
            NodeOp::Walking(Walking::Visit(place))
        })
    }

    /// A part that first walks to its mark, and then keeps to it.
    pub fn read_on_mark(self, node: Option<&Node>) -> Tree {
        self.read_as("mark", |reader, draft| {
            draft.side_by_side = true;
            let slots = ["mark", "behind", "beside"].map(|what| reader.hidden(what, draft));
            let held = |at: usize, ty| Formula {
                expr: Expr::leaf(world_model::expr::Op::Slot(slots[at]), ty),
                text: "mark".into(),
            };
            reader.add("do", "/go".into(), draft, |reader, walk| {
                walk.text = Some("go_to(mark)".into());
                Some(reader.go(reader.vocabulary.walk.clone(), vec![held(0, Type::Position)], walk))
            });
            reader.add("do", "/follow".into(), draft, |reader, walk| {
                walk.text = Some("follow(leader)".into());
                let (action, args) = (
                    reader.vocabulary.motions[0].clone(),
                    vec![held(0, Type::Entity), held(1, Type::Number), held(2, Type::Number)],
                );
                Some(NodeOp::ActionCall(Box::new(ActionCall {
                    action,
                    args,
                    duration: None,
                    into: None,
                    otherwise: None,
                    pair: None,
                })))
            });
            node.into_iter().for_each(|node| reader.child(Some(node), draft));
            NodeOp::Walking(Walking::OnMark(slots[0]))
        })
    }

    /// Makes a node a sequence: a barrier, and then what `read` gives.
    pub fn after_barrier(
        &mut self,
        barrier: &Node,
        parent: &mut NodeDraft,
        read: impl FnOnce(&mut Self, &mut NodeDraft) -> Option<NodeOp>,
    ) -> Option<NodeOp> {
        let path = parent.path.clone();
        self.add("barrier", format!("{path}/pair"), parent, |reader, draft| {
            (kind("barrier")?.read)(reader, barrier, draft)
        });
        self.add("do", format!("{path}/action"), parent, read);
        Some(SEQUENCE)
    }

    /// A tree that first takes the message named by `message` from the inbox.
    pub fn read_on(self, message: &Node, node: Option<&Node>) -> Tree {
        self.read_as("sequence", |reader, draft| {
            reader.add("receive", "/on".into(), draft, |reader, draft| (kind("receive")?.read)(reader, message, draft));
            reader.child(node, draft);
            SEQUENCE
        })
    }

    fn read_as(mut self, kind: &'static str, read: impl FnOnce(&mut Self, &mut NodeDraft) -> NodeOp) -> Tree {
        let mut top = NodeDraft::new(String::new(), 0, 0);
        self.scope = self.scope.with_draws();
        self.add(kind, String::new(), &mut top, |reader, draft| Some(read(reader, draft)));
        let mut tree = self.tree;
        // A sequence of one adds nothing but a step for every turn to go through.
        if let (NodeOp::Composite(Composite::InOrder(_)), [_]) = (&tree.nodes[0].op, &*tree.nodes[0].children) {
            tree.nodes.remove(0);
            for node in &mut tree.nodes {
                node.frame -= 1;
                node.children.iter_mut().for_each(|child| *child -= 1);
            }
            top.frames.1 -= 1;
        }
        tree.watches_variables = self.writable && tree.traits(Tree::ROOT).watches;
        tree.frames = top.frames.1;
        tree.cues.sort();
        tree.cues.dedup();
        tree.nodes.shrink_to_fit();
        tree
    }

    /// Adds a child to `parent`. The names that it binds stay in scope.
    pub fn step(&mut self, node: Option<&Node>, parent: &mut NodeDraft) {
        let path = format!("{}/{}", parent.path, parent.children.len());
        let found = match node {
            Some(list) if list.is_list() => kind("sequence").map(|sequence| (sequence, list)),
            Some(node) => self.recognise(node),
            None => None,
        };
        match found {
            Some((NodeKind { key: kind, read, .. }, body)) => {
                self.add(kind, format!("{path}/{kind}"), parent, |reader, draft| {
                    let op = read(reader, body, draft)?;
                    if reader.instant && on_family!(&op, node => node.traits(ChildWaits::default())).takes_time {
                        let message = format!("a handler must be over at once, so it cannot hold `{kind}`");
                        reader
                            .diags
                            .key_error(body, "not_instant", message)
                            .hint("send a message to the object's brain");
                    }
                    Some(op)
                })
            }
            None => self.add("check", path, parent, |_, _| None),
        }
    }

    /// Adds a child whose names end with it.
    pub fn child(&mut self, node: Option<&Node>, parent: &mut NodeDraft) {
        self.scoped(|reader| reader.step(node, parent));
    }

    pub fn scoped<T>(&mut self, read: impl FnOnce(&mut Self) -> T) -> T {
        let (scope, kind) = (self.scope.clone(), self.kind);
        let result = read(self);
        (self.scope, self.kind) = (scope, kind);
        result
    }

    /// As `child`, for one that may hold no barrier or turn.
    pub fn child_without_syncing(&mut self, node: Option<&Node>, parent: &mut NodeDraft) {
        self.scoped(|reader| {
            reader.kind = TreeKind::Plain;
            reader.step(node, parent);
        });
    }

    /// Reads a list of children for `op`. In a sequence, each sees the names that those before it bind.
    pub fn children(&mut self, node: &Node, order: Order, parent: &mut NodeDraft, op: NodeOp) -> Option<NodeOp> {
        let add = if order == Order::Sequence { NodeReader::step } else { NodeReader::child };
        self.scoped(|reader| reader.list(node).iter().for_each(|item| add(reader, Some(item), parent)));
        Some(op)
    }

    pub fn list<'n>(&mut self, node: &'n Node) -> &'n [Node] {
        if !node.is_list() && !node.is_map() {
            return node
                .expected("a list of tree nodes", "[{do: eat()}, {do: sleep()}]", self.diags)
                .unwrap_or_default();
        }
        node.items()
    }

    /// Reads a node that is written as a map with any of the keys `signs`, or else as just the value of `main`.
    pub fn keys_or<'n, K: Keys<'n>>(&mut self, node: &'n Node, main: &'static str, signs: &[&str]) -> K {
        if signs.iter().any(|key| node.get(key).is_some()) {
            K::of(node, self.diags)
        } else {
            K::of_only(main, node, self.diags)
        }
    }

    /// For a node whose options may all be left out, so that the child stands in their place.
    pub fn keys_or_child<'n, K: Keys<'n>>(&mut self, node: &'n Node) -> K {
        self.keys_or(node, "run", &["run", "times", "while", "until", "at_most", "name"])
    }

    /// For a node that is written either as a map, or as just the value of `main`.
    pub fn keys_or_value<'n, K: Keys<'n>>(&mut self, node: &'n Node, main: &'static str) -> K {
        // YAML reads an unquoted `say(a, "Look: there")` as a map of one key, which no option's name resembles.
        let is_word = |entry: &Node| entry.key().chars().all(|c| c.is_alphanumeric() || c == '_');
        if node.is_map() && node.entries(self.diags).iter().all(is_word) {
            K::of(node, self.diags)
        } else {
            K::of_only(main, node, self.diags)
        }
    }

    fn recognise<'n>(&mut self, node: &'n Node) -> Option<(&'static NodeKind, &'n Node)> {
        if !node.is_map() {
            return node.expected("a tree node, which is a map with one key", "{do: sleep()}", self.diags);
        }
        let [body] = node.entries(self.diags) else {
            let keys: Vec<_> = node.entries(self.diags).iter().map(|entry| format!("`{}`", entry.key())).collect();
            let message = format!("a tree node has one key, but this has {}: {}", keys.len(), keys.join(", "));
            let hint = "put several steps in a list, and a node's options under its key";
            self.diags.error(node, "bad_node", message.trim_end_matches(": ")).hint(hint);
            return None;
        };
        let place = self.diags.find_key(body, "node", NodeKind::all().map(|kind| kind.key))?;
        Some((NodeKind::all().nth(place)?, body))
    }

    fn add(
        &mut self,
        kind: &'static str,
        path: String,
        parent: &mut NodeDraft,
        read: impl FnOnce(&mut Self, &mut NodeDraft) -> Option<NodeOp>,
    ) {
        let (id, frame) = (self.tree.nodes.len(), parent.frames.0);
        let (op, label) = (
            NodeOp::Instant(Instant::Check(Formula::constant(Value::Bool(false)))),
            NodeLabel { kind, path: path.as_str().into(), text: None, traits: Traits::INSTANT },
        );
        self.tree.nodes.push(TreeNode { op, children: Box::default(), frame, tests: false, label: Box::new(label) });
        let mut draft = NodeDraft::new(path, parent.depth + 1, frame + 1);
        self.tree.height = self.tree.height.max(draft.depth);
        if let Some(op) = read(self, &mut draft) {
            let children = || draft.children.iter().map(|child| self.tree.traits(*child));
            let waits = children().fold(ChildWaits::default(), |all, child| ChildWaits {
                sum: all.sum + child.waits,
                longest: all.longest.max(child.waits),
            });
            let traits = children().fold(on_family!(&op, node => node.traits(waits)), Traits::above);
            let node = &mut self.tree.nodes[id];
            (node.op, node.children, node.tests) = (op, draft.children.into(), traits.tests);
            (node.label.text, node.label.traits) = (draft.text, traits);
        }
        parent.children.push(id as NodeId);
        parent.frames.1 = parent.frames.1.max(draft.frames.1);
        if parent.side_by_side {
            parent.frames.0 = parent.frames.1;
        }
    }

    fn allot(&mut self, name: &str) -> usize {
        let variables = &mut self.tree.variables;
        let taken = variables.iter().filter(|other| other.split('#').next() == Some(name)).count();
        variables.push(if taken == 0 { name.into() } else { format!("{name}#{}", taken + 1).into() });
        variables.len() - 1
    }

    /// A variable that only its node sees. Its name starts with a slash.
    pub fn hidden(&mut self, what: &str, draft: &NodeDraft) -> usize {
        self.tree.variables.push(format!("{}/{what}", draft.path).into());
        self.tree.variables.len() - 1
    }

    /// A name that statements cannot assign to.
    pub fn constant(&mut self, name: &Name, ty: Type) -> usize {
        let slot = self.allot(name);
        self.scope.bind(name.clone(), ty, Place::Slot(slot));
        slot
    }

    pub fn variable(&mut self, name: &Name, ty: Type) -> usize {
        let slot = self.allot(name);
        self.scope.bind_variable(name.clone(), ty, Place::Slot(slot));
        self.writable = true;
        slot
    }

    pub fn go(
        &mut self,
        action: std::sync::Arc<super::ActionDef>,
        mut args: Vec<Formula>,
        draft: &NodeDraft,
    ) -> NodeOp {
        let target = args.remove(0);
        let (destination, crossing) = (self.hidden("destination", draft), self.hidden("crossing", draft));
        let terms = (!args.is_empty()).then(|| (args, self.hidden("terms", draft)));
        NodeOp::Walking(Walking::GoTo(Box::new(GoTo { action, target, destination, crossing, terms })))
    }

    /// Reads `each` and `in`: the name, the list and the type of its items.
    pub fn each(&mut self, each: Option<&Node>, list: Option<&Node>) -> Option<(Name, Formula, Type)> {
        let name = each.and_then(|n| Scope::read_name(n, self.diags));
        let list = self.scope.expression(list?, &Type::list(Type::Unknown), self.diags);
        let item = if let Type::List(item) = &list.ty { (**item).clone() } else { Type::Unknown };
        Some((name?, list, item))
    }

    pub fn number(&mut self, node: Option<&Node>) -> Option<Formula> {
        node.map(|node| self.scope.number(node, self.diags))
    }

    /// Seconds, as a duration or an expression.
    pub fn span(&mut self, node: Option<&Node>) -> Option<Formula> {
        let written = node?.spelling().filter(|text| world_model::Time::parse_seconds(text).is_some());
        let Some(text) = written else { return self.number(node) };
        let seconds = node?.duration(self.diags).unwrap_or_default().seconds();
        Some(Formula { text: text.clone(), ..Formula::constant(Value::Number(seconds)) })
    }

    pub fn condition(&mut self, node: Option<&Node>) -> Option<Formula> {
        node.map(|node| self.scope.conjunction(node, self.diags))
    }
}

impl NodeDraft {
    fn new(path: String, depth: usize, frame: usize) -> Self {
        Self { path, children: Vec::new(), depth, frames: (frame, frame), side_by_side: false, text: None }
    }

    pub fn path(&self) -> &str {
        &self.path
    }

    /// Takes a formula's text as the node's own.
    pub fn show(&mut self, formula: Option<Formula>) -> Option<Formula> {
        self.text = formula.as_ref().map(|formula| formula.text.clone()).or(self.text.take());
        formula
    }
}
