//! The table of functions.

use super::ir::{Expr, Op, defined};
use super::{Eval, Fault, Function};
use crate::base::{Name, Time, Type, Value, json_number};
use crate::world::{Aspect, Association, Belief, Reads, Tally, Topic};

use Value::{Bool, Entity, Number, Text};

type FunctionBody = fn(&mut Eval, &[Value]) -> Result<Value, Fault>;

static FUNCTIONS: [&[Function]; 8] =
    [FIELDS, NUMBERS, LISTS, BELIEFS, HISTORY, HOSTED, COMPILED, super::spatial::SPATIAL];

pub(super) const fn pure(
    name: &'static str,
    params: &'static [&'static str],
    result: &'static str,
    run: FunctionBody,
) -> Function {
    Function { name, params, result, aspects: &[], volatile: false, run }
}

impl Function {
    pub(super) fn all() -> impl Iterator<Item = &'static Self> {
        FUNCTIONS.iter().copied().flatten()
    }

    pub(super) fn named(name: &str) -> &'static Self {
        Self::all().find(|function| function.name == name).expect("the compiler names only functions of the table")
    }

    pub(super) fn callable() -> impl Iterator<Item = &'static str> {
        Self::all().map(|function| function.name).filter(|name| super::lexer::is_name(name))
    }

    pub(super) fn fields() -> impl Iterator<Item = (&'static str, &'static Self)> {
        Self::all().filter_map(|function| Some((function.name.strip_prefix('.')?, function)))
    }

    /// `list[index]`. Past either end it is the zero of its type.
    pub(super) fn item(list: Expr, index: Expr, ty: Type) -> Expr {
        Expr::new(Op::Call(Self::named("[]")), vec![list, index, Expr::constant(ty.zero())], ty)
    }

    pub(super) const fn reading(self, aspects: &'static [Aspect]) -> Self {
        Self { aspects, ..self }
    }

    pub(super) const fn volatile(self) -> Self {
        Self { volatile: true, ..self }
    }
}

fn text(value: &Value) -> Name {
    value.text().cloned().unwrap_or_default()
}

const A: &[&str] = &["a: entity"];
const X: &[&str] = &["x: number"];

static FIELDS: &[Function] = &[
    pure(".id", A, "text", |e, v| Ok(Text(e.world.id(v[0].entity()).clone()))),
    pure(".kind", A, "text", |e, v| Ok(Text(e.world.kind(v[0].entity()).name().into()))),
    pure(".type", A, "text", |e, v| Ok(Text(e.world.profile(v[0].entity()).object_type.clone().unwrap_or_default()))),
    pure(".radius", A, "number", |e, v| Ok(Number(e.world.profile(v[0].entity()).radius))),
    pure(".speed", A, "number", |e, v| Ok(Number(e.world.profile(v[0].entity()).speed))),
    pure(".embodied", A, "bool", |e, v| Ok(Bool(e.world.is_embodied(v[0].entity())))),
    pure(".held", A, "bool", |e, v| Ok(Bool(e.world.is_held(e.existing(v[0].entity(), Aspect::AVAILABILITY)?))))
        .reading(&[Aspect::AVAILABILITY]),
    pure(".dead", A, "bool", |e, v| Ok(Bool(e.world.is_dead(v[0].entity())))),
    pure("busy", A, "bool", |e, v| {
        let entity = e.existing(v[0].entity(), Aspect::AVAILABILITY)?;
        Ok(Bool(e.world.is_held(entity) || e.world.claim_on(entity).is_some()))
    })
    .reading(&[Aspect::AVAILABILITY]),
    pure("tagged", &["tag: text"], "entities", |e, v| {
        e.note(Topic::global(Aspect::tag(&text(&v[0]))));
        e.entities(e.world.tagged(&text(&v[0])).iter())
    })
    .reading(&[Aspect::TAGS]),
];

static NUMBERS: &[Function] = &[
    pure("floor", X, "number", |_, v| Ok(Number(v[0].number().floor()))),
    pure("ceil", X, "number", |_, v| Ok(Number(v[0].number().ceil()))),
    pure("int", X, "number", |_, v| Ok(Number(v[0].number().trunc()))),
    pure("round", X, "number", |_, v| Ok(Number(v[0].number().round_ties_even()))),
    pure("sqrt", X, "number", |_, v| Ok(Number(defined(v[0].number().sqrt())))),
    pure("clamp", &["x: number", "low: number", "high: number"], "number", |_, v| {
        Ok(Number(v[0].number().max(v[1].number()).min(v[2].number())))
    }),
    pure("str", X, "text", |_, v| Ok(Text(json_number(v[0].number()).to_string().into()))),
    pure("range", &["end: number"], "numbers", |e, v| range(e, 0.0, v[0].number())),
    pure("range", &["start: number", "end: number"], "numbers", |e, v| range(e, v[0].number(), v[1].number())),
];

fn range(eval: &mut Eval, start: f64, end: f64) -> Result<Value, Fault> {
    let count = (end - start).ceil() as usize;
    eval.spend(count)?;
    Ok(Value::list((0..count).map(|offset| Number(start + offset as f64))))
}

static LISTS: &[Function] = &[
    pure("[]", &[], "", |_, v| {
        let (items, index) = (v[0].items(), v[1].number().floor());
        let index = if index < 0.0 { index + items.len() as f64 } else { index };
        Ok(items.get(index as usize).filter(|_| index >= 0.0).unwrap_or(&v[2]).clone())
    }),
    pure("first of", &[], "", |_, v| Ok(v[0].items().first().unwrap_or(&v[1]).clone())),
    pure("+", &[], "", |e, v| {
        if let (Text(left), Text(right)) = (&v[0], &v[1]) {
            e.spend(left.len() + right.len())?;
            return Ok(Text(format!("{left}{right}").into()));
        }
        e.spend(v[0].items().len() + v[1].items().len())?;
        Ok(Value::list(v[0].items().iter().chain(v[1].items()).cloned()))
    }),
    pure("in text", &[], "bool", |e, v| {
        e.spend(text(&v[1]).len() / 16)?;
        Ok(Bool(text(&v[1]).contains(text(&v[0]).as_str())))
    }),
    pure("index", &["list: list", "item: any"], "number", |e, v| {
        e.spend(v[0].items().len())?;
        Ok(Number(v[0].items().iter().position(|item| *item == v[1]).map_or(-1.0, |index| index as f64)))
    }),
];

/// What the compiler makes of other syntax.
static COMPILED: &[Function] = &[
    pure("f-string", &[], "text", super::format::run),
    pure("a draw between", &[], "number", super::draws::random).volatile(),
    pure("a draw among", &[], "", super::draws::choice).volatile(),
    pure("a line", &[], "text", |_, v| Ok(Value::list(v.iter().cloned()))),
    pure("fuzzy degree", &[], "number", super::fuzzy::degree),
    pure("fuzzy centroid", &[], "number", super::fuzzy::centroid),
];

const ABOUT: &[&str] = &["a: entity", "about: entity"];
const READS_BELIEFS: &[Aspect] = &[Aspect::BELIEFS];

fn belief<'w>(eval: &mut Eval<'w>, args: &[Value]) -> Option<&'w Belief> {
    eval.note(Topic::of(args[0].entity(), Aspect::BELIEFS));
    eval.world.belief(args[0].entity(), args[1].entity())
}

/// The seconds since then, or infinity.
fn age(eval: &mut Eval, then: Option<Time>) -> Result<Value, Fault> {
    eval.note_clock(then.is_some());
    Ok(Number(then.map_or(f64::INFINITY, |then| (eval.world.now() - then).seconds())))
}

fn believed_dist(eval: &mut Eval, args: &[Value], from: &Value) -> Result<Value, Fault> {
    let (believed, from) =
        (belief(eval, args).and_then(|belief| belief.pos), eval.existing(from.entity(), Aspect::POS)?);
    Ok(Number(believed.zip(eval.world.pos(from)).map_or(f64::INFINITY, |(believed, from)| believed.dist(from))))
}

/// What the NPC in `args` associates with the cue that follows it.
fn associated(eval: &mut Eval, args: &[Value]) -> Result<Vec<Association>, Fault> {
    let npc = eval.existing(args[0].entity(), Aspect::ASSOCIATIONS)?;
    let all: Vec<_> = eval.world.associations(npc).collect();
    eval.note_clock(!all.is_empty());
    eval.spend(all.len())?;
    Ok(all.into_iter().filter(|one| one.cue == args[1].entity()).collect())
}

static BELIEFS: &[Function] = &[
    pure("believes", ABOUT, "bool", |e, v| Ok(Bool(belief(e, v).is_some()))).reading(READS_BELIEFS),
    pure("confidence", ABOUT, "number", |e, v| {
        let belief = belief(e, v);
        e.note_clock(belief.is_some_and(|belief| belief.fade != Time::NEVER));
        Ok(Number(belief.map_or(0.0, |belief| belief.confidence_at(e.world.now()))))
    })
    .volatile(),
    pure("source", ABOUT, "entity", |e, v| {
        let source = belief(e, v).map(|belief| belief.source).unwrap_or_default();
        Ok(e.present(Entity(source)))
    })
    .reading(READS_BELIEFS),
    pure("belief_age", ABOUT, "number", |e, v| {
        let learnt = belief(e, v).map(|belief| belief.time);
        age(e, learnt)
    })
    .volatile(),
    pure("believed_dist", ABOUT, "number", |e, v| believed_dist(e, v, &v[0])).reading(&[Aspect::BELIEFS, Aspect::POS]),
    pure("believed_dist", &["a: entity", "about: entity", "place: entity"], "number", |e, v| {
        believed_dist(e, v, &v[2])
    })
    .reading(&[Aspect::BELIEFS, Aspect::POS]),
    pure("last_seen", ABOUT, "position", |e, v| Ok(Value::position(belief(e, v).and_then(|belief| belief.pos))))
        .reading(READS_BELIEFS),
    pure("association", &["npc: entity", "cue: entity", "thing: entity"], "number", |e, v| {
        Ok(Number(associated(e, v)?.iter().find(|one| one.thing == v[2].entity()).map_or(0.0, |one| one.strength)))
    })
    .volatile(),
    pure("recall", &["npc: entity", "cue: entity"], "entities", |e, v| {
        let mut found = associated(e, v)?;
        found.sort_by(|a, b| b.strength.total_cmp(&a.strength));
        e.entities(found.iter().map(|one| one.thing))
    })
    .volatile(),
    pure("beliefs", A, "entities", |e, v| {
        let believer = e.existing(v[0].entity(), Aspect::BELIEFS)?;
        e.entities(e.world.beliefs(believer).iter().map(|belief| belief.about))
    })
    .reading(READS_BELIEFS),
    pure("believers", &["about: entity"], "entities", |e, v| {
        let about = e.existing(v[0].entity(), Aspect::BELIEVERS)?;
        e.entities(e.world.believers(about).iter().copied())
    })
    .reading(READS_BELIEFS),
];

/// The world's tally for `[label]`, an entity's for `[a, label]`, and a pair's for `[a, label, b]`.
fn tally(eval: &mut Eval, args: &[Value]) -> Option<Tally> {
    let [entity, label, partner @ ..] = args else {
        eval.note(Topic::global(Aspect::label(&text(&args[0]))));
        return eval.world.tally(&text(&args[0]));
    };
    eval.note(Topic::of(entity.entity(), Aspect::HISTORY));
    match partner.first() {
        Some(partner) => eval.world.tally_with(entity.entity(), label.text()?, partner.entity()),
        None => eval.world.tally_for(entity.entity(), label.text()?),
    }
}

const fn since(params: &'static [&'static str]) -> Function {
    let run: FunctionBody = |e, v| {
        let last = tally(e, v).map(|tally| tally.last);
        age(e, last)
    };
    pure("since", params, "number", run).volatile()
}

const fn times(params: &'static [&'static str]) -> Function {
    pure("times", params, "number", |e, v| Ok(Number(tally(e, v).map_or(0.0, |tally| tally.times as f64))))
        .reading(&[Aspect::HISTORY])
}

const LABELLED: [&[&str]; 3] =
    [&["label: label"], &["a: entity", "label: label"], &["a: entity", "label: label", "b: entity"]];

static HISTORY: &[Function] = &[
    since(LABELLED[0]),
    since(LABELLED[1]),
    since(LABELLED[2]),
    times(LABELLED[0]),
    times(LABELLED[1]),
    times(LABELLED[2]),
    pure("partners", LABELLED[1], "entities", |e, v| {
        let entity = e.existing(v[0].entity(), Aspect::HISTORY)?;
        e.entities(e.world.partners(entity, &text(&v[1])).into_iter())
    })
    .reading(&[Aspect::HISTORY]),
];

/// What a question to the host counts as, in units of work.
const HOST_WORK: usize = 20;

static HOSTED: &[Function] = &[
    pure("free_for", &["npc: entity", "span: number"], "bool", |e, v| {
        let (mut reads, span) = (Reads::default(), Time::from_seconds(v[1].number()));
        let free = e.world.host().is_none_or(|host| host.free_for(e.world, v[0].entity(), span, &mut reads));
        e.note_all(&reads);
        e.spend(HOST_WORK).map(|()| Bool(free))
    })
    .volatile(),
    pure("travel_time", &["a: entity", "b: point"], "number", |e, v| {
        let (mut reads, from) = (Reads::default(), e.existing(v[0].entity(), Aspect::POS)?);
        let Some((start, to)) = e.world.pos(from).zip(e.point(&v[1])?) else { return Ok(Number(f64::INFINITY)) };
        let straight = || (defined(start.dist(to) / e.world.profile(from).speed), 0);
        let (seconds, work) =
            e.world.host().map_or_else(straight, |host| host.travel_time(e.world, from, to, &mut reads));
        e.note_all(&reads);
        e.spend(HOST_WORK + work).map(|()| Number(seconds))
    })
    .volatile(),
];
