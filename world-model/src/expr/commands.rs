//! The table of statements that are written as calls.

use crate::base::{EntityId, Time, Value};
use crate::schema::LinkTypeId;
use crate::world::World;

/// Does it, or says why it cannot. The link type is meaningful only if a parameter is one.
type CommandBody = fn(&mut World, LinkTypeId, &[Value]) -> Result<(), String>;

#[derive(Debug)]
pub(super) struct Command {
    pub(super) name: &'static str,
    /// As a function's.
    pub(super) params: &'static [&'static str],
    pub(super) run: CommandBody,
}

/// A command whose parameters after the first `count` are left out.
const fn form(name: &'static str, params: &'static [&'static str], count: usize, run: CommandBody) -> Command {
    Command { name, params: params.split_at(count).0, run }
}

const LINK: &[&str] = &["a: entity", "type: link", "b: entity", "weight: number", "expires: number"];
const TAG: &[&str] = &["a: entity", "tag: text", "expires: number"];
const ASSOCIATE: &[&str] = &["npc: entity", "cue: entity", "thing: entity", "share: number"];
const LEARN: &[&str] = &["a: entity", "about: entity", "confidence: number", "source: entity"];
const TELL: &[&str] = &["teller: entity", "listener: entity", "about: entity", "share: number"];

pub(super) static COMMANDS: [Command; 19] = [
    form("link", LINK, 3, link),
    form("link", LINK, 4, link),
    form("link", LINK, 5, link),
    form("unlink", LINK, 3, |world, link_type, v| {
        world.unlink(v[0].entity(), link_type, v[1].entity());
        Ok(())
    }),
    form("tag", TAG, 2, |world, _, v| set_tag(world, v, true)),
    form("tag", TAG, 3, |world, _, v| {
        set_tag(world, v, true)?;
        let end = world.now() + Time::from_seconds(v[2].number()).max(Time::TICK);
        v[1].text().into_iter().for_each(|tag| world.end_tag_at(v[0].entity(), tag, end));
        Ok(())
    }),
    form("associate", ASSOCIATE, 3, associate),
    form("associate", ASSOCIATE, 4, associate),
    form("add_influence", &["map: text", "at: position", "amount: number"], 3, |world, _, v| {
        let (map, at) = v[0].text().zip(v[1].pos()).ok_or("it has no position")?;
        Ok(world.add_trace(map, at, v[2].number(), v[3].number(), Time::from_seconds(v[4].number()))?)
    }),
    form("untag", TAG, 2, |world, _, v| set_tag(world, v, false)),
    form("learn", LEARN, 2, learn),
    form("learn", LEARN, 3, learn),
    form("learn", LEARN, 4, learn),
    form("forget", LEARN, 2, |world, _, v| {
        world.forget(v[0].entity(), v[1].entity());
        Ok(())
    }),
    form("tell", TELL, 3, tell),
    form("tell", TELL, 4, tell),
    form("move", &["a: entity", "to: position"], 2, |world, _, v| {
        world.place(v[0].entity(), v[1].pos());
        Ok(())
    }),
    form("remove", &["a: entity"], 1, |world, _, v| {
        world.remove(v[0].entity());
        Ok(())
    }),
    form("require", &["condition: bool"], 1, |_, _, v| {
        if v[0] == Value::Bool(true) { Ok(()) } else { Err("it does not hold".into()) }
    }),
];

fn link(world: &mut World, link_type: LinkTypeId, args: &[Value]) -> Result<(), String> {
    let (weight, lasts) =
        (args.get(2).map_or(1.0, Value::number), args.get(3).map(|seconds| Time::from_seconds(seconds.number())));
    let (from, to) = (args[0].entity(), args[1].entity());
    world.room_for_link(from, link_type, to)?;
    Ok(world.link(from, link_type, to, weight, lasts).then_some(()).ok_or("the link would close a circle")?)
}

fn set_tag(world: &mut World, args: &[Value], present: bool) -> Result<(), String> {
    let tag = args[1].text().filter(|tag| !tag.is_empty()).ok_or("the tag is empty")?;
    if present {
        world.room_for_tags(args[0].entity(), std::slice::from_ref(tag))?;
    }
    world.set_tag(args[0].entity(), tag, present);
    Ok(())
}

fn learn(world: &mut World, _: LinkTypeId, args: &[Value]) -> Result<(), String> {
    let [believer, about, source]: [EntityId; 3] =
        [&args[0], &args[1], args.get(3).unwrap_or(&args[0])].map(Value::entity);
    world.room_for_belief(believer, about)?;
    world.learn(believer, about, source, args.get(2).map_or(1.0, Value::number), world.pos(about));
    Ok(())
}

fn tell(world: &mut World, _: LinkTypeId, args: &[Value]) -> Result<(), String> {
    world.room_for_belief(args[1].entity(), args[2].entity())?;
    let told = world.tell(args[0].entity(), args[1].entity(), args[2].entity(), args.get(3).map_or(1.0, Value::number));
    Ok(told.then_some(()).ok_or("the teller does not believe it")?)
}

fn associate(world: &mut World, _: LinkTypeId, args: &[Value]) -> Result<(), String> {
    world.associate(
        args[0].entity(),
        args[1].entity(),
        args[2].entity(),
        args.get(3).map_or(World::ASSOCIATION_STEP, Value::number),
    );
    Ok(())
}
