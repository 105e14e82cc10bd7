//! The least of a stage that scenes need. It audits them whenever the world has settled.

use std::collections::BTreeMap;
use std::sync::Arc;

use npc_runtime::{Brains, Library, NoGoals};
use scenes::{Pins, PreviewOptions, SceneRefusal, Scenes, SituationLibrary};
use serde_json::json;
use solver::Mode;
use world_model::expr::Actor;
use world_model::testing::{self, sound, yaml};
use world_model::{Cause, Change, EntityId, Json, Records, Rows, Schema, Scope, Statement, Stored, Time, World};

const DECLARATIONS: &str = "
attributes: {coin: {type: number, default: 5, min: 0}, mood: {type: number, per_hour: -1}}
link_types: {knows: {symmetric: true}}
variables: {log: {type: text}}
actions: {work: {duration: 10}, tidy: {duration: 5}, take: {params: [thing], duration: 10}}
";

#[derive(Clone)]
pub struct Theatre {
    pub world: World,
    pub brains: Brains,
    pub scenes: Scenes,
    editions: BTreeMap<world_model::Name, Arc<SituationLibrary>>,
}

pub fn content(entities: &str, situations: &str) -> String {
    format!("{DECLARATIONS}entities: [{entities}]\nsituations:\n{situations}")
}

/// `n0`, `n1` and so on, a metre apart.
pub fn people(count: usize) -> String {
    (0..count).map(|n| format!("{{id: n{n}, pos: [{n}, 0]}}")).collect::<Vec<_>>().join(", ")
}

impl Theatre {
    pub fn new(entities: &str, situations: &str) -> Self {
        Self::of(&content(entities, situations), 1)
    }

    pub fn of(content: &str, seed: u64) -> Self {
        let world = testing::world_of(&yaml(content), seed);
        let mut theatre =
            Self { world, brains: Brains::default(), scenes: Scenes::default(), editions: BTreeMap::new() };
        theatre.install();
        theatre.settle(false);
        theatre
    }

    fn install(&mut self) {
        let schema = self.world.schema().clone();
        let library = Arc::new(sound(|diags| Library::compile(&schema, diags)));
        let situation_library = Arc::new(sound(|diags| SituationLibrary::compile(&schema, &library, diags)));
        self.editions.insert(schema.edition.clone(), situation_library.clone());
        self.brains.install(&mut self.world, library);
        self.scenes.install(&self.world, situation_library);
    }

    /// Replaces all the situations.
    pub fn post(&mut self, situations: &str) {
        let definitions = Arc::new(testing::definitions(&yaml(&content("", situations))));
        sound(|diags| self.world.install(Arc::new(Schema::read(definitions, self.world.schema(), diags)), diags));
        self.install();
    }

    pub fn settle(&mut self, casting: bool) {
        let Self { world, brains, scenes, .. } = self;
        for round in 0.. {
            assert!(round < 10_000, "the world does not settle");
            let journal = world.take_journal();
            brains.notice(world, &journal);
            scenes.notice(world, &journal);
            let busy = brains.advance(world, &NoGoals) | scenes.advance(world, brains);
            if !(busy
                || world.has_news()
                || brains.switch_schedules(world)
                || (casting && scenes.cast(world, brains))
                || brains.choose(world, &NoGoals))
            {
                break;
            }
        }
        scenes.rest();
        assert_eq!(scenes.audit(world), [""; 0]);
    }

    pub fn step(&mut self, seconds: i64) {
        let end = self.world.now() + Time::SECOND.times(seconds);
        self.settle(true);
        while self.world.now() < end {
            let next = self.world.next_due().min(self.brains.next_due()).min(self.scenes.next_due());
            assert!(next > self.world.now(), "something is still due");
            self.world.advance_to(next.min(end));
            self.settle(true);
        }
    }

    pub fn change(&mut self, changes: &str) {
        for node in yaml(changes).items() {
            let change = sound(|diags| Change::read(node, self.world.schema(), diags)).unwrap();
            change.apply(&mut self.world, &Cause::Game).unwrap();
        }
        self.settle(false);
    }

    pub fn run(&mut self, statements: &str) {
        let statements = sound(|diags| Scope::new(self.world.schema()).statements(&yaml(statements), diags));
        Statement::run_all(&statements, &mut self.world, &mut [], &Actor::default()).unwrap();
        self.settle(false);
    }

    pub fn value(&self, expression: &str) -> Json {
        let node = world_model::Node::from_json(&json!(expression));
        let formula =
            sound(|diags| Scope::new(self.world.schema()).expression(&node, &world_model::Type::Unknown, diags));
        self.world.json(&world_model::Eval::new(&self.world, &[]).evaluate(&formula).unwrap())
    }

    pub fn entity(&self, id: &str) -> EntityId {
        testing::entity(&self.world, id)
    }

    /// Reads `{role: ids}`.
    pub fn pins(&self, pins: &str) -> Pins {
        sound(|diags| {
            let entries = yaml(pins).entries(diags).to_vec();
            entries
                .iter()
                .map(|entry| (entry.key(), entry.names(diags).iter().map(|id| self.entity(id)).collect()))
                .collect()
        })
    }

    pub fn try_start(&mut self, situation: &str, pins: &str) -> Result<u64, SceneRefusal> {
        let pins = self.pins(pins);
        let scene = self.scenes.start(&mut self.world, &mut self.brains, &situation.into(), &pins)?;
        self.settle(false);
        Ok(scenes::scene_number(&scene.id).unwrap())
    }

    pub fn start(&mut self, situation: &str, pins: &str) -> u64 {
        self.try_start(situation, pins).unwrap()
    }

    /// The reasons that a live preview gives for being blocked.
    pub fn blockers(&self, situation: &str, pins: &str) -> Vec<Json> {
        let ask = PreviewOptions { mode: Mode::Any, live: true, seed: None, budget: None, explain: true };
        let spec = self.scenes.situation_library().situation(&situation.into()).unwrap();
        let preview = json!(self.scenes.preview(&self.world, &self.brains, spec, &self.pins(pins), &ask));
        assert_eq!(preview["status"], "blocked", "{preview}");
        preview["why_not"]["blockers"].as_array().unwrap().clone()
    }

    /// One field of each running scene.
    pub fn running(&self, field: &str) -> Json {
        self.scenes.running(&self.world, 0).map(|scene| json!(scene)[field].clone()).collect()
    }

    /// One field of each event of this kind or name.
    pub fn events(&self, name: &str, field: &str) -> Json {
        let events = self.world.log().after(0).filter(|event| event.name() == name);
        events.map(|event| event.to_json(&self.world)[field].clone()).collect()
    }

    pub fn count(&self, name: &str) -> usize {
        self.world.log().after(0).filter(|event| event.name() == name).count()
    }

    pub fn actions(&self, npc: &str) -> Json {
        json!(self.brains.assignment(&self.world, "e", self.entity(npc)))["actions"].clone()
    }

    pub fn records(&self) -> Records {
        let mut records = Records::default();
        self.scenes.write(Rows::All, &mut records);
        records
    }

    pub fn restore(&self, records: &Records) -> Result<Scenes, world_model::Damaged> {
        Scenes::restore(records, &self.world, &self.editions, self.scenes.situation_library().clone())
    }
}
