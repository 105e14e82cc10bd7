//! A world with a director and no scenes: the test answers for them.

use std::sync::Arc;

use director::{Director, DirectorLibrary, PlotView, SceneRequest, SceneRequester};
use npc_runtime::Library;
use world_model::testing::{self, sound, yaml};
use world_model::{
    Cause, Change, Diagnostics, Event, Json, Name, Records, Rows, Scope, Statement, Stored, Time, World,
};

#[derive(Clone, Default)]
pub struct RecordedRequests {
    pub booked: Vec<SceneRequest>,
    pub withdrawn: Vec<Name>,
}

impl SceneRequester for RecordedRequests {
    fn request(&mut self, _: &mut World, scene_request: SceneRequest) -> Result<Name, String> {
        self.booked.push(scene_request);
        Ok(format!("t{}", self.booked.len()).into())
    }

    fn withdraw(&mut self, _: &mut World, _: &Name, ticket: &Name) {
        self.withdrawn.push(ticket.clone());
    }
}

pub struct Rig {
    pub world: World,
    pub director: Director,
    pub tickets: RecordedRequests,
    pub content: Arc<DirectorLibrary>,
    /// How many records the latest flush wrote or deleted.
    pub last_batch: usize,
    disk: Records,
}

pub fn compile(world: &World, diags: &mut Diagnostics) -> DirectorLibrary {
    let library = Library::compile(world.schema(), diags);
    let plots = DirectorLibrary::compile(world.schema(), &library, diags);
    if !diags.has_errors() {
        plots.check(world, |_, _| true, diags);
    }
    plots
}

impl Rig {
    pub fn new(content: &str) -> Self {
        let world = testing::world(content);
        let (content, mut director) = (Arc::new(sound(|diags| compile(&world, diags))), Director::default());
        director.install(&world, content.clone());
        let mut rig = Self {
            world,
            director,
            tickets: RecordedRequests::default(),
            content,
            last_batch: 0,
            disk: Records::default(),
        };
        rig.settle();
        rig
    }

    /// Ends by replacing the director with one read back from what it flushed, so every test is also one of storage.
    pub fn settle(&mut self) {
        loop {
            let journal = self.world.take_journal();
            self.director.notice(&mut self.world, &journal);
            if !self.director.advance(&mut self.world, &mut self.tickets) && !self.world.has_news() {
                break;
            }
        }
        let (mut batch, mut whole) = (Records::default(), Records::default());
        self.director.flush(&mut batch);
        self.director.write(Rows::All, &mut whole);
        self.last_batch = batch.listed().len();
        self.disk.apply(batch);
        assert_eq!(self.disk, whole);
        self.director = Director::restore(&self.disk, self.content.clone(), &self.world).unwrap();
    }

    pub fn pass(&mut self, span: Time) {
        let end = self.world.now() + span;
        while self.world.now() < end {
            assert!(self.director.next_due() > self.world.now());
            self.world.advance_to(self.director.next_due().min(end));
            self.settle();
        }
    }

    pub fn run(&mut self, statements: &str) {
        let statements = sound(|diags| Scope::new(self.world.schema()).statements(&yaml(statements), diags));
        Statement::run_all(&statements, &mut self.world, &mut [], &Default::default()).unwrap();
        self.settle();
    }

    pub fn change(&mut self, change: &str) {
        let change = sound(|diags| Change::read(&yaml(change), self.world.schema(), diags)).unwrap();
        change.apply(&mut self.world, &Cause::Game).unwrap();
        self.settle();
    }

    /// An event as the game sends it.
    pub fn emit(&mut self, name: &str, args: &str) {
        self.change(&format!("{{kind: emit, name: {name}, args: {{{args}}}}}"));
    }

    pub fn event(&mut self, kind: &'static str, fields: &[(&'static str, &str)]) {
        let event = fields.iter().fold(Event::new(kind, Cause::Clock), |event, (key, text)| event.text(key, *text));
        self.world.emit(event);
        self.settle();
    }

    /// Casts the latest ticket.
    pub fn cast(&mut self) {
        self.event("ticket_cast", &[("ticket", &format!("t{}", self.tickets.booked.len())), ("scene", "s1")]);
    }

    pub fn finish(&mut self, outcome: &str, ending: &str) {
        self.event("scene_ended", &[("scene", "s1"), ("outcome", outcome), ("ending", ending)]);
    }

    pub fn play(&mut self) {
        self.cast();
        self.finish("completed", "");
    }

    pub fn booked(&self) -> Vec<&str> {
        self.tickets.booked.iter().map(|scene_request| scene_request.situation.as_str()).collect()
    }

    pub fn plot(&self, name: &str) -> PlotView {
        self.director.plot(&self.world, &director::RunKey::only(&name.into()), true).unwrap()
    }

    /// What a JSON pointer finds in each event of this kind or name.
    pub fn seen(&self, name: &str, pointer: &str) -> Vec<Json> {
        let events = self.world.log().after(0).filter(|event| event.name() == name);
        events.map(|event| event.to_json(&self.world).pointer(pointer).cloned().unwrap_or_default()).collect()
    }
}
