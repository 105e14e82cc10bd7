//! `callboard cast`: a preview from files.

use authoring::rehearsal::reasons;
use authoring::scenario::Moment;
use serde_json::json;
use stage::{Diagnostics, Json, Node};

use super::CommandResult;
use super::source::ContentFiles;
use super::terminal::{self, counted, printable, table};

#[derive(clap::Args)]
pub(crate) struct CastCommand {
    /// The situation's name
    situation: String,
    #[command(flatten)]
    source: ContentFiles,
    /// start: the cast that would start; any: one cast; best: one of highest score; all: every cast; count: their number
    #[arg(long, default_value = "start", value_parser = ["start", "any", "best", "all", "count"])]
    mode: String,
    /// An entity that a role must include; may be repeated
    #[arg(long, value_name = "ROLE=ID", value_parser = terminal::pair)]
    pin: Vec<(String, String)>,
    /// First play the world to this time of day, such as 20:00, or for this long, such as 2d
    #[arg(long, value_name = "TIME", value_parser = moment)]
    at: Option<Moment>,
    /// Match the pattern alone: holds, schedules, `when` and cooldowns do not count
    #[arg(long)]
    pattern_only: bool,
    /// Seeds the world, and varies the cast
    #[arg(long, default_value_t = 1)]
    seed: u64,
    /// The most casts for --mode all
    #[arg(long)]
    limit: Option<u64>,
    /// Units of work
    #[arg(long)]
    budget: Option<u64>,
}

impl CastCommand {
    pub(super) fn run(self) -> CommandResult {
        let Some(mut stage) = self.source.stage(self.seed)? else { return Ok(false) };
        if let Some(at) = self.at {
            stage.advance(at.from(stage.now()) - stage.now(), true);
        }
        let mut pin = serde_json::Map::new();
        for (role, id) in &self.pin {
            pin.entry(role).or_insert(json!([])).as_array_mut().into_iter().for_each(|ids| ids.push(json!(id)));
        }
        let request = json!({
            "situation": self.situation, "mode": self.mode, "pin": pin, "live": !self.pattern_only,
            "seed": (self.mode != "start").then_some(self.seed), "limit": self.limit, "budget": self.budget,
        });
        let Some(preview) = self.source.reply(stage.call("preview_cast", &Node::from_json(&request)))? else {
            return Ok(false);
        };
        if self.source.json {
            terminal::print_json(&preview);
        } else {
            terminal::print(&printable(&format!(
                "{} at {}: {}",
                self.situation,
                stage.now().clock(),
                describe(&preview)
            )));
        }
        Ok(preview["status"] == "cast")
    }
}

fn moment(text: &str) -> Result<Moment, String> {
    let mut diags = Diagnostics::default();
    Moment::read(&Node::from_json(&json!(text)), &mut diags).ok_or_else(|| diags.into_vec().remove(0).message)
}

fn items(json: &Json) -> &[Json] {
    json.as_array().map_or(&[], Vec::as_slice)
}

fn text(json: &Json) -> String {
    match json {
        Json::Null => "?".into(),
        Json::String(text) => text.clone(),
        Json::Array(items) if items.is_empty() => "nobody".into(),
        Json::Array(items) => items.iter().map(text).collect::<Vec<_>>().join(", "),
        other => other.as_f64().map_or_else(|| other.to_string(), |number| ((number * 1e6).round() / 1e6).to_string()),
    }
}

fn roles(cast: &Json) -> String {
    let rows = cast["roles"].as_object().into_iter().flatten().map(|(role, ids)| [format!("  {role}"), text(ids)]);
    table(&rows.collect::<Vec<_>>(), 0..0)
}

fn describe(preview: &Json) -> String {
    let why_not = &preview["why_not"];
    if why_not.is_null() {
        let count = counted(preview["count"].as_u64().unwrap_or(0) as usize, "cast");
        let cut =
            if preview["complete"] == true { "" } else { ", before the budget or the limit cut the search short" };
        let casts =
            items(&preview["casts"]).iter().map(|cast| format!("\nScore {}\n{}", text(&cast["score"]), roles(cast)));
        return format!("found {count}{cut}\n{}", casts.collect::<String>());
    }
    let mut said = format!("{}\n\n{}\n", text(&preview["status"]).replace('_', " "), reasons(why_not).join("\n"));
    for funnel in items(&why_not["funnel"]).iter().filter(|funnel| funnel["needs"] != 0) {
        let mut rows = vec![[format!("  {}", text(&funnel["candidates"])), "have its kind and tags".into()]];
        rows.extend(items(&funnel["steps"]).iter().map(|step| [text(&step["left"]), text(&step["text"])]));
        rows.extend(funnel["available"].as_u64().map(|available| [available.to_string(), "are available now".into()]));
        said += &format!("\n{} needs {}\n{}", text(&funnel["role"]), text(&funnel["needs"]), table(&rows, 0..1));
    }
    if let miss @ Json::Object(_) = &why_not["nearest_miss"] {
        let fails: Vec<_> =
            items(&miss["fails"]).iter().map(|condition| format!("`{}`", text(&condition["text"]))).collect();
        said += &format!("\nThe nearest miss fails {}\n{}", fails.join(" and "), roles(miss));
    }
    said
}
