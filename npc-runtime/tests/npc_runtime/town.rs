//! A world with brains and nothing above them. Every pause checks the invariants and goes through storage.

use std::collections::BTreeMap;
use std::sync::Arc;

use npc_runtime::{ActionState, Assignment, Brains, Goals, Library, Mind, NoGoals, Part, Report, Tree, TreeKind};
use world_model::testing::{entity, sound, world_of, yaml};
use world_model::{Cause, Change, EntityId, Eval, Json, Name, Records, Rows, Schema, Scope, Stored, Time, Type, World};

/// Declarations that most tests want.
pub const COMMON: &str = "
attributes: {n: {type: number}, alarm: {type: bool}, hunger: {type: number, max: 1, per_hour: 0.25}}
actions: {a: {duration: 10}, b: {duration: 10}, c: {duration: 10}, tidy: {duration: 10}, say: {params: [what]}}
";

#[derive(Clone)]
pub struct Town {
    pub world: World,
    pub brains: Brains,
    pub goals: Arc<dyn Goals>,
    /// Whether to go on from restored brains at each pause.
    pub reloads: bool,
    libraries: BTreeMap<Name, Arc<Library>>,
    trees: Vec<Arc<Tree>>,
    disk: Records,
}

impl Town {
    pub fn new(content: &str) -> Self {
        let mut town = Self::unsettled(content);
        town.settle();
        town
    }

    pub fn unsettled(content: &str) -> Self {
        let world = world_of(&yaml(&format!("{COMMON}{content}")), 1);
        let (brains, disk) = Default::default();
        let goals = Arc::new(NoGoals);
        let mut town =
            Self { world, brains, goals, reloads: true, libraries: BTreeMap::new(), trees: Vec::new(), disk };
        town.install();
        town
    }

    /// Ada, who has this one task all day. `more` is further content, and `keys` are hers.
    pub fn with_task(task: &str, keys: &str, more: &str) -> Self {
        Self::new(&Self::task_content(task, keys, more))
    }

    pub fn task_content(task: &str, keys: &str, more: &str) -> String {
        format!(
            "tasks: {{t: {task}}}\nschedules: {{day: {{entries: [{{from: '00:00', to: '24:00', tasks: t}}]}}}}\n\
             entities:\n- {{id: ada, schedules: day, {keys}}}\n{more}"
        )
    }

    /// Ada, whose actions the test plays.
    pub fn embodied(tree: &str) -> Self {
        Self::with_task(&format!("{{run: {tree}}}"), "embodied: true", "")
    }

    fn install(&mut self) {
        let library = Arc::new(sound(|diags| Library::compile(self.world.schema(), diags)));
        self.libraries.insert(library.edition().clone(), library.clone());
        self.brains.install(&mut self.world, library);
    }

    /// Replaces all definitions.
    pub fn edit(&mut self, content: &str) {
        let definitions = Arc::new(world_model::testing::definitions(&yaml(&format!("{COMMON}{content}"))));
        sound(|diags| self.world.install(Arc::new(Schema::read(definitions, self.world.schema(), diags)), diags));
        self.install();
        self.settle();
    }

    pub fn tree(&mut self, text: &str, params: &[(Name, Type)]) -> Arc<Tree> {
        let (schema, key) = (self.world.schema(), format!("test/{}", self.trees.len()));
        let library = &self.libraries[&schema.edition];
        let tree = sound(|diags| library.tree(&key, &yaml(text), &Scope::new(schema), params, TreeKind::Scene, diags));
        self.trees.push(tree.clone());
        tree
    }

    pub fn cast(&mut self, npc: &str, scene: u64, tree: &str, cleanup: Option<&str>, overlay: bool) {
        let (tree, cleanup) = (Some(self.tree(tree, &[])), cleanup.map(|cleanup| self.tree(cleanup, &[])));
        let part = Part {
            mark: None,
            scene,
            situation: "play".into(),
            role: "lead".into(),
            depth: 0,
            tree,
            cleanup,
            args: Vec::new(),
            overlay,
        };
        self.brains.assign(&self.world, entity(&self.world, npc), part);
        self.settle();
    }

    fn play_instant(&mut self) {
        let Self { world, brains, goals, .. } = self;
        loop {
            while world.has_news() {
                let journal = world.take_journal();
                brains.notice(world, &journal);
            }
            if !(brains.advance(world, &**goals) || brains.switch_schedules(world) || brains.choose(world, &**goals)) {
                return;
            }
        }
    }

    pub fn settle(&mut self) {
        self.play_instant();
        assert_eq!(self.brains.audit(&self.world), [""; 0]);
        let mut batch = Records::default();
        self.brains.flush(&mut batch);
        self.disk.apply(batch);
        assert_eq!(self.disk, self.records(), "the batches add up to the snapshot");
        if self.reloads {
            self.brains = self.restore(&self.disk.clone()).unwrap();
            assert_eq!(self.disk, self.records(), "restoring loses nothing");
        }
    }

    pub fn restore(&mut self, records: &Records) -> Result<Brains, world_model::Damaged> {
        let current = self.world.schema().edition.clone();
        Brains::restore(records, &mut self.world, &self.libraries, &current, &self.trees)
    }

    pub fn records(&self) -> Records {
        let mut records = Records::default();
        self.brains.write(Rows::All, &mut records);
        records
    }

    pub fn pass(&mut self, seconds: f64) {
        let end = self.world.now() + Time::from_seconds(seconds);
        self.play_instant();
        while self.world.now() < end {
            self.world.advance_to(self.brains.next_due().min(self.world.next_due()).min(end));
            self.play_instant();
        }
        self.settle();
    }

    pub fn until_hour(&mut self, hour: f64) {
        self.pass(hour * 3600.0 - self.world.now().seconds());
    }

    pub fn change(&mut self, change: &str) {
        let change = sound(|diags| Change::read(&yaml(change), self.world.schema(), diags)).unwrap();
        change.apply(&mut self.world, &Cause::Game).unwrap();
        self.settle();
    }

    pub fn update(&mut self, id: &str, keys: &str) {
        self.change(&format!("{{kind: update, id: {id}, {keys}}}"));
    }

    pub fn id(&self, id: &str) -> EntityId {
        entity(&self.world, id)
    }

    pub fn assignment(&self, npc: &str) -> Assignment {
        self.brains.assignment(&self.world, "e", self.id(npc))
    }

    pub fn mind(&self, npc: &str) -> Mind {
        self.brains.mind(&self.world, "e", self.id(npc))
    }

    pub fn task(&self, npc: &str) -> String {
        self.assignment(npc).task.map(|task| task.to_string()).unwrap_or_default()
    }

    pub fn failure(&self, npc: &str) -> String {
        self.mind(npc).last_failure.map(|failure| failure.reason).unwrap_or_default()
    }

    /// The open actions with their arguments, as in `a, -say 3`: a minus is for one that is being cancelled.
    pub fn doing(&self, npc: &str) -> String {
        let actions = self.assignment(npc).actions.into_iter().map(|action| {
            let args = action.args.as_object().unwrap().values().map(|arg| format!(" {arg}").replace('"', ""));
            format!(
                "{}{}{}",
                if action.state == ActionState::Run { "" } else { "-" },
                action.name,
                args.collect::<String>()
            )
        });
        actions.collect::<Vec<_>>().join(", ")
    }

    /// Reports on the NPC's open action of this name, and returns what it does then. `rest` is the report without its id.
    pub fn report_on(&mut self, npc: &str, name: &str, rest: &str) -> String {
        let found = self.assignment(npc).actions.into_iter().find(|action| action.name.as_str() == name);
        let id = found.unwrap_or_else(|| panic!("{npc} is doing [{}], not {name}", self.doing(npc))).id;
        let report = sound(|diags| Report::read(&yaml(&format!("{{action: {id}, status: {rest}}}")), diags)).unwrap();
        self.brains.report(&self.world, "e", &report).unwrap();
        self.settle();
        self.doing(npc)
    }

    pub fn succeed(&mut self, name: &str) -> String {
        self.report_on("ada", name, "succeeded")
    }

    pub fn fail(&mut self, name: &str) -> String {
        self.report_on("ada", name, "failed")
    }

    pub fn cancelled(&mut self, name: &str) -> String {
        self.report_on("ada", name, "cancelled")
    }

    /// An expression in which `ada` stands for her.
    pub fn value(&self, expression: &str) -> Json {
        let node = world_model::Node::from_json(&expression.replace("ada", "entity('ada')").into());
        let formula = sound(|diags| Scope::new(self.world.schema()).expression(&node, &Type::Unknown, diags));
        self.world.json(&Eval::new(&self.world, &[]).evaluate(&formula).unwrap())
    }

    pub fn pos(&self, id: &str) -> Vec<f64> {
        self.world.pos(self.id(id)).unwrap().coordinates().to_vec()
    }

    pub fn events(&self, name: &str) -> Vec<Json> {
        self.world.log().after(0).filter(|event| event.name() == name).map(|event| event.to_json(&self.world)).collect()
    }
}
