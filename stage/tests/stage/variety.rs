//! Decks, newcomers, lines and runs of plots, as a director and a translator use them.

use authoring::translation;
use serde_json::json;
use stage::{Json, Stage};

use super::{call, each, refused, world};

const DECK: &str = "
entities: [{id: ada, pos: [0, 0]}, {id: bo, pos: [99, 0], tags: [noble]}]
decks: {day: {every: 1h}}
situations:
  hum: {deck: day, tags: [calm], roles: {who: {}}}
  rain: {deck: day, roles: {}}
";

fn started(stage: &mut Stage, hours: u32) -> usize {
    let events = call(stage, "step", &format!("{{dt: {}}}", hours * 3600))["events"].take();
    events.as_array().unwrap().iter().filter(|event| event["kind"] == "scene_started").count()
}

#[test]
fn a_draw_takes_a_condition_and_a_guard_goes_by_tag() {
    let (mut stage, far) = (world(DECK), "{name: day, where: who.pos.x > 50}");
    assert_eq!(call(&mut stage, "draw_scene", far)["roles"], json!({"who": ["bo"]}));
    assert_eq!(
        each(&call(&mut stage, "list_events", "{tag: calm}")["events"], "kind"),
        json!(["scene_started", "scene_ended"])
    );
    call(&mut stage, "put_guard", "{name: g, tagged: noble, never: {decks: day}}");
    assert_eq!(refused(&mut stage, "draw_scene", far).code, "nothing_to_draw");
    assert!(refused(&mut stage, "draw_scene", "{name: day, where: woh.pos.x > 50}").detail.contains("`woh`"));
    assert_eq!(call(&mut stage, "preview_cast", "{situation: hum, where: who.pos.x > 50}")["status"], "blocked");
    call(&mut stage, "request_ticket", "{situation: hum, where: who.pos.x < -5}");
    stage.load(&stage.save(), 2).unwrap();
    call(&mut stage, "step", "{dt: 60}");
    assert_eq!(call(&mut stage, "get_ticket", "{id: t1}")["state"], "pending");
    call(&mut stage, "step", "{dt: 60, changes: [{kind: update, id: ada, pos: [-9, 0]}]}");
    assert_eq!(call(&mut stage, "get_ticket", "{id: t1}")["state"], "cast");
}

#[test]
fn a_rate_turns_a_deck_up_and_down() {
    let counts = [0.25, 1.0, 3.0].map(|rate| {
        let mut stage = world(DECK);
        call(&mut stage, "put_control", &format!("{{name: c, decks: day, rate: {rate}}}"));
        (0..8).map(|_| started(&mut stage, 25)).sum::<usize>() as f64 / 200.0 / rate
    });
    assert!(counts.iter().all(|share| (0.7..1.3).contains(share)), "{counts:?}");
}

#[test]
fn a_rehearsal_names_what_a_situation_always_lost_to() {
    let mut stage = world(
        "{entities: [{id: ada}], situations: {loud: {weight: 9, roles: {a: {}}, cooldown: 0, phases: [{name: p, play: {a: {wait: 5}}}]}, shy: {roles: {a: {}}}}}",
    );
    assert!(
        call(&mut stage, "rehearse", "{for: 10m}")["situations"][1]["never_fired"]["reasons"][0]
            .as_str()
            .unwrap()
            .contains("lost, most often to `loud`")
    );
}

const HOLD_UP: &str = "
attributes: {coin: {type: number}, name: {type: text}}
actions: {say: {params: [words], duration: 5s}}
entities: [{id: you, kind: player, pos: [0, 0], attrs: {coin: 1}}]
templates: {bandit: {names: [rook]}}
lines:
  demand:
    params: {count: number}
    say:
      purse: {note: Gruff., text: \"{ $count ->\\n [one] Your coin!\\n *[other] Your {$count} coins!\\n}\"}
      sum: {if: count < 0, text: '=1+1'}
situations:
  hold_up:
    trigger: {event: ford}
    roles: {victim: {kind: player}, thug: {spawn: {template: bandit}}}
    phases: [{name: talk, play: {thug: {do: 'say(line(\"demand\", victim.coin))'}}}]
";

#[test]
fn a_previewed_newcomer_can_be_committed_and_the_game_is_told_of_him() {
    let mut stage = world(HOLD_UP);
    call(&mut stage, "step", "{interest: [{pos: [0, 0], radius: 9}]}");
    let roles = call(&mut stage, "preview_cast", "{situation: hold_up}")["casts"][0]["roles"].take();
    assert_eq!(
        call(&mut stage, "commit_cast", &json!({"situation": "hold_up", "roles": roles}).to_string())["roles"],
        roles
    );
    let reply = call(&mut stage, "step", "{}");
    let action = &reply["assignments"][0]["actions"][0];
    assert_eq!(
        [each(&reply["entered"], "npc"), action["lines"].clone()],
        [json!(["rook_1"]), json!({"words": {"id": "demand-purse", "values": {"self": "rook_1", "count": 1}}})]
    );
    let reply =
        call(&mut stage, "step", &json!({"reports": [{"action": action["id"], "status": "succeeded"}]}).to_string());
    assert!(reply["left"].to_string().contains("rook_1") && stage.world().everyone().len() == 1, "{reply}");
}

fn transcript(stage: &mut Stage) -> Json {
    let events = "[{at: '00:05', changes: [{kind: update, id: you, attrs: {coin: 3}}, {kind: emit, name: ford}]}]";
    call(stage, "rehearse", &format!("{{for: 10m, transcript: true, events: {events}}}"))["transcript"].take()
}

#[test]
fn lines_go_out_to_a_spreadsheet_as_text_and_come_back_translated() {
    let mut stage = world(HOLD_UP);
    let line = |words: &str| json!(format!("day 0, 00:05:00    rook_1: say(words: \"{words}\")"));
    assert!(transcript(&mut stage).as_array().unwrap().contains(&line("Your 3 coins!")));
    assert!(translation::spreadsheet(&stage, None).contains("\"demand-sum\",\"'=1+1\""));
    let saved = "id;text;translation\r\ndemand-purse;x;\"{ $count ->\r\n[one] Die Münze!\r\n*[other] Die {$count} Münzen!\r\n}\"\r\ndemand-sum;x;'=2\r\n";
    let (_, warnings) = translation::import(&mut stage, "de", &translation::from_spreadsheet(saved).unwrap()).unwrap();
    call(&mut stage, "post_content", "{settings: {language: de}}");
    assert!(warnings.is_empty() && transcript(&mut stage).as_array().unwrap().contains(&line("Die 3 Münzen!")));
    // What is exported can be read back, and says the same.
    for fluent in [
        translation::fluent(&stage, Some("de")),
        translation::from_spreadsheet(&translation::spreadsheet(&stage, Some("de"))).unwrap(),
    ] {
        translation::import(&mut stage, "de", &fluent).unwrap();
        assert!(
            fluent.contains("demand-sum = =2")
                && transcript(&mut stage).as_array().unwrap().contains(&line("Die 3 Münzen!")),
            "{fluent}"
        );
    }
    assert!(translation::import(&mut stage, "de", "demand-purse = { $cuont }").unwrap_err().contains("`cuont`"));
}

#[test]
fn a_plot_has_several_runs_each_with_its_own_arguments() {
    let mut stage = world(
        "
entities: [{id: ada}, {id: bo}, {id: cy}]
plots:
  woo:
    params: [who]
    runs: {first: {who: ada}, second: {who: bo}}
    atoms: {won: 'has_tag(who, \"won\")'}
    rules: {wait: {by: chance, gives: won}}
    endings: {wed: {needs: won, desire: 1}}",
    );
    call(&mut stage, "start_plot", "{name: woo, run: third, args: {who: cy}}");
    stage.load(&stage.save(), 2).unwrap();
    let events = call(&mut stage, "step", "{changes: [{kind: update, id: bo, add_tags: [won]}]}")["events"].take();
    assert_eq!([each(&events, "kind"), each(&events, "run")], [json!(["plot_ended"]), json!(["second"])]);
    let stopped = call(&mut stage, "stop_plot", "{name: woo, run: third}");
    assert_eq!(
        [&stopped["args"], &stopped["runs"]],
        [&json!({"who": "cy"}), &json!({"first": "running", "second": "ended", "third": "stopped"})]
    );
    assert_eq!(refused(&mut stage, "get_plot", "{name: woo, run: fourth}").code, "unknown_run");
}

#[test]
fn an_exit_hears_of_a_member_s_death_before_the_scene_loses_him() {
    let mut stage = world(
        "
entities: [{id: ada}]
situations:
  doom:
    roles: {victim: {}}
    phases: [{name: wait, stay: true, exits: [{event: died, bind: {victim: entity}, to: slain}]}]
    outcomes: {slain: {}}",
    );
    call(&mut stage, "step", "{dt: 1}");
    let events = call(&mut stage, "step", "{changes: [{kind: update, id: ada, dead: true}]}")["events"].take();
    assert_eq!(each(&events, "ending"), json!([null, "slain"]));
}

#[test]
fn a_rate_by_tag_thins_out_only_the_situations_that_have_it() {
    let mut stage = world(
        "
entities: [{id: ada}]
situations:
  nod: {tags: [calm], every: 1m, cooldown: 0, roles: {a: {reserve: false}}}
  kick: {every: 1m, cooldown: 0, roles: {a: {reserve: false}}}",
    );
    call(&mut stage, "put_control", "{name: c, tags: [calm], rate: 0.25}");
    call(&mut stage, "step", "dt: 10h");
    let [nods, kicks] = ["nod", "kick"].map(|name| stage.scenes().tallies()[&name.into()].started);
    assert!(kicks == 601 && (110..190).contains(&nods), "{nods} nods and {kicks} kicks");
}
