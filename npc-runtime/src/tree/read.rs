//! From a document to a `Tree`. `read_leaf` and `read_branch` have the readers of each kind of node.

use world_model::expr::Place;
use world_model::{Diagnostics, Expr, Fields, Formula, Name, Node, Scope, Type, Value};

use super::{Go, Label, NodeId, Op, Order, SELF, Tree, TreeKind, TreeNode, Vocabulary, read_branch, read_leaf};

/// Reads what stands under a node's key. `None` follows a reported mistake.
pub(super) type Read = fn(&mut Reader, &Node, &mut Draft) -> Option<Op>;

/// A node whose children are being read.
pub(super) struct Draft {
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
pub(crate) struct Reader<'r> {
    pub(super) vocabulary: &'r Vocabulary,
    pub(crate) diags: &'r mut Diagnostics,
    pub(crate) scope: Scope,
    pub(super) tree: Tree,
    pub(super) kind: TreeKind,
    /// Set for a handler, which must be over at once.
    instant: bool,
    writable: bool,
}

impl<'r> Reader<'r> {
    pub fn new(
        key: &str,
        scope: &Scope,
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
        let (scope, kind) = (scope.clone(), TreeKind::Plain);
        let mut reader = Self { vocabulary, diags, scope, tree, kind, instant: false, writable: false };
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
            Op::InOrder(Order::Sequence)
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
                Some(reader.go(reader.vocabulary.walk.clone(), target, walk))
            });
            reader.child(node, draft);
            Op::Visit(place)
        })
    }

    /// A tree that first takes the message named by `message` from the inbox.
    pub fn read_on(self, message: &Node, node: Option<&Node>) -> Tree {
        self.read_as("sequence", |reader, draft| {
            reader.add("receive", "/on".into(), draft, |reader, draft| read_leaf::receive(reader, message, draft));
            reader.child(node, draft);
            Op::InOrder(Order::Sequence)
        })
    }

    fn read_as(mut self, kind: &'static str, read: impl FnOnce(&mut Self, &mut Draft) -> Op) -> Tree {
        let mut top = Draft::new(String::new(), 0, 0);
        self.add(kind, String::new(), &mut top, |reader, draft| Some(read(reader, draft)));
        let mut tree = self.tree;
        // A sequence of one adds nothing but a step for every turn to go through.
        if let (Op::InOrder(_), [_]) = (&tree.nodes[0].op, &*tree.nodes[0].children) {
            tree.nodes.remove(0);
            for node in &mut tree.nodes {
                node.frame -= 1;
                node.children.iter_mut().for_each(|child| *child -= 1);
            }
            top.frames.1 -= 1;
        }
        let watches = |node: &TreeNode| matches!(node.op, Op::Reactive(_) | Op::WaitUntil(_) | Op::Receive(_));
        tree.watches_variables = self.writable && tree.nodes.iter().any(watches);
        tree.frames = top.frames.1;
        tree.cues.sort();
        tree.cues.dedup();
        tree.nodes.shrink_to_fit();
        tree
    }

    /// Adds a child to `parent`. The names that it binds stay in scope.
    pub(super) fn step(&mut self, node: Option<&Node>, parent: &mut Draft) {
        let path = format!("{}/{}", parent.path, parent.children.len());
        let found = match node {
            Some(list) if list.is_list() => Some(("sequence", read_branch::sequence as Read, list)),
            Some(node) => self.recognise(node),
            None => None,
        };
        match found {
            Some((kind, read, body)) => self.add(kind, format!("{path}/{kind}"), parent, |reader, draft| {
                let op = read(reader, body, draft)?;
                if reader.instant && op.takes_time() {
                    let message = format!("a handler must be over at once, so it cannot hold `{kind}`");
                    reader.diags.key_error(body, "not_instant", message).hint("send a message to the object's brain");
                }
                Some(op)
            }),
            None => self.add("check", path, parent, |_, _| None),
        }
    }

    /// Adds a child whose names end with it.
    pub(super) fn child(&mut self, node: Option<&Node>, parent: &mut Draft) {
        self.scoped(|reader| reader.step(node, parent));
    }

    pub(super) fn scoped<T>(&mut self, read: impl FnOnce(&mut Self) -> T) -> T {
        let (scope, kind) = (self.scope.clone(), self.kind);
        let result = read(self);
        (self.scope, self.kind) = (scope, kind);
        result
    }

    fn recognise<'n>(&mut self, node: &'n Node) -> Option<(&'static str, Read, &'n Node)> {
        let known = || read_leaf::NODES.iter().chain(read_branch::NODES);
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
        let found = known().find(|(kind, _)| *kind == body.key().as_str());
        if found.is_none() {
            self.diags.unknown(&body.key_node(), "node", &body.key(), known().map(|(kind, _)| kind));
        }
        found.map(|(kind, read)| (*kind, *read, body))
    }

    fn add(
        &mut self,
        kind: &'static str,
        path: String,
        parent: &mut Draft,
        read: impl FnOnce(&mut Self, &mut Draft) -> Option<Op>,
    ) {
        let (id, frame) = (self.tree.nodes.len(), parent.frames.0);
        let (op, label) =
            (Op::Check(Formula::constant(Value::Bool(false))), Label { kind, path: path.as_str().into(), text: None });
        self.tree.nodes.push(TreeNode { op, children: Box::default(), frame, tests: false, label: Box::new(label) });
        let mut draft = Draft::new(path, parent.depth + 1, frame + 1);
        self.tree.height = self.tree.height.max(draft.depth);
        if let Some(op) = read(self, &mut draft) {
            let tests = op.tests() || draft.children.iter().any(|child| self.tree.node(*child).tests);
            let node = &mut self.tree.nodes[id];
            (node.op, node.children, node.tests, node.label.text) = (op, draft.children.into(), tests, draft.text);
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
    pub(super) fn hidden(&mut self, what: &str, draft: &Draft) -> usize {
        self.tree.variables.push(format!("{}/{what}", draft.path).into());
        self.tree.variables.len() - 1
    }

    /// A name that statements cannot assign to.
    pub(crate) fn constant(&mut self, name: &Name, ty: Type) -> usize {
        let slot = self.allot(name);
        self.scope.bind(name.clone(), ty, Place::Slot(slot));
        slot
    }

    pub(super) fn variable(&mut self, name: &Name, ty: Type) -> usize {
        let slot = self.allot(name);
        self.scope.bind_variable(name.clone(), ty, Place::Slot(slot));
        self.writable = true;
        slot
    }

    pub(super) fn go(&mut self, action: std::sync::Arc<super::ActionDef>, target: Formula, draft: &Draft) -> Op {
        let (destination, crossing) = (self.hidden("destination", draft), self.hidden("crossing", draft));
        Op::Go(Box::new(Go { action, target, destination, crossing }))
    }

    /// Reads `each` and `in`: the name, the list and the type of its items.
    pub(crate) fn each(&mut self, fields: &mut Fields) -> Option<(Name, Formula, Type)> {
        let name = fields.require("each").and_then(|n| Scope::read_name(n, self.diags));
        let list = self.scope.expression(fields.require("in")?, &Type::list(Type::Unknown), self.diags);
        let item = if let Type::List(item) = &list.ty { (**item).clone() } else { Type::Unknown };
        Some((name?, list, item))
    }

    pub(super) fn number(&mut self, node: Option<&Node>) -> Option<Formula> {
        node.map(|node| self.scope.number(node, self.diags))
    }

    /// Seconds, as a duration or an expression.
    pub(super) fn span(&mut self, node: Option<&Node>) -> Option<Formula> {
        let written = node?.spelling().filter(|text| world_model::Time::parse_seconds(text).is_some());
        let Some(text) = written else { return self.number(node) };
        let seconds = node?.duration(self.diags).unwrap_or_default().seconds();
        Some(Formula { text: text.clone(), ..Formula::constant(Value::Number(seconds)) })
    }

    pub(super) fn condition(&mut self, node: Option<&Node>) -> Option<Formula> {
        node.map(|node| self.scope.conjunction(node, self.diags))
    }
}

impl Draft {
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
