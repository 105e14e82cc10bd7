use world_model::expr::{Actor, Failure};
use world_model::{Cause, Diagnostics, Event, Name, Node, Scope, Statement, Value, World};

/// Statements that run all together or not at all.
#[derive(Clone, Debug, Default)]
pub(crate) struct Effects(Vec<Statement>);

impl Effects {
    pub(crate) fn read(node: Option<&Node>, scope: &Scope, diags: &mut Diagnostics) -> Self {
        Self(node.map(|node| scope.statements(node, diags)).unwrap_or_default())
    }

    pub(crate) fn run(&self, world: &mut World, frame: &[Value], cause: Cause, depth: u32) -> Result<(), Failure> {
        Statement::run_all(&self.0, world, &mut frame.to_vec(), &Actor { board: None, cause, depth })
    }

    /// Emits the news of some plot, watch or story, which is its `owner`, and then runs. A failure is an event too.
    pub(crate) fn announce(&self, world: &mut World, frame: &[Value], owner: (&'static str, &Name), news: Event) {
        let depth = news.depth;
        let cause = Cause::Event(world.emit(news.text(owner.0, owner.1.clone())));
        if let Err(failure) = self.run(world, frame, cause.clone(), depth) {
            let failed = Event::new("effects_failed", cause).text(owner.0, owner.1.clone());
            world.emit(failed.text("detail", failure.to_string()).at_depth(depth));
        }
    }
}
