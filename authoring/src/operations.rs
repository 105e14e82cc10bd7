use std::sync::LazyLock;

use stage::operations::Method::{Get, Post};
use stage::operations::{Operations, Workload, Writer, YAML};
use stage::{Document, PreviewKeys};

use crate::inspect::{draft, fuzzy, map, outline, publish, timeline};
use crate::rehearsal::{self, RehearsalRequest};

/// The operations of `stage`, and those of this crate.
pub static OPERATIONS: LazyLock<Operations> = LazyLock::new(|| {
    let rehearsal = vec![
        Post.in_world("/rehearsals", "rehearse", "Rehearse on a fork")
            .about(
                "Plays forks of the world on one or more seeds, and reports what fired, what never did and why, and \
                 who was cast too often or never. The service plays embodied NPCs too. The world itself does not change.",
            )
            .body::<RehearsalRequest>()
            .read(Workload::Rehearsal, |stage, request| rehearsal::rehearse(stage, request, &mut |_| {})),
    ];
    let console = vec![
        Get.in_world("/map", "get_map", "Every entity in brief, and the running scenes")
            .about("It is not paged, so that it shows one instant. It takes about 80 bytes for each entity.")
            .read(Workload::Bulk, map::get_map),
        Get.in_world("/ground", "get_ground", "The walls, the roads, and the names of the influence maps")
            .read(Workload::Bulk, map::get_ground),
        Post.in_world(
            "/influence_maps/{name}/samples",
            "sample_influence",
            "An influence map's values across a rectangle",
        )
        .about("It changes nothing.")
        .body::<map::InfluenceRequest>()
        .read(Workload::Search, map::sample_influence),
        Post.in_world("/fuzzy/{name}/samples", "try_fuzzy", "Fuzzy rules' sets, and their results for some inputs")
            .about("It changes nothing.")
            .body::<fuzzy::FuzzyRequest>()
            .read(Workload::Search, fuzzy::try_fuzzy),
        Post.in_world("/situations/{name}/preview", "try_situation", "Try a spec as if it were published")
            .about("It changes nothing. It is refused as a `PUT` of the spec would be, and otherwise previews a cast.")
            .query::<PreviewKeys>()
            .body::<Document>()
            .takes(YAML)
            .read_document(Workload::Search, draft::try_situation),
        Get.in_world("/outline", "get_outline", "The names that content has and can use")
            .query::<outline::OutlineRequest>()
            .read(Workload::Search, outline::get_outline),
        Get.in_world("/items/{section}/{name}", "get_item", "A definition, an entity or a type's links, as text")
            .about("An entity and a link are given as content last posted them.")
            .read(Workload::Search, outline::get_item),
        Get.in_world("/export", "export_content", "All the content as one YAML document")
            .read(Workload::Bulk, outline::export_content),
        Post.in_world("/drafts/preview", "try_draft", "Try some texts as if they were published")
            .about("It changes nothing, and is refused as publishing them would be.")
            .body::<publish::DraftTrialRequest>()
            .read(Workload::Search, publish::try_draft),
        Post.in_world("/drafts", "publish_draft", "Publish texts, delete items and start a scene, all or nothing")
            .about("The links of a type replace those that content gave before.")
            .body::<publish::DraftRequest>()
            .write(&[Writer::Designer], publish::publish_draft),
        Get.in_world("/timeline/scenes", "list_timeline_scenes", "The scenes of a span of time, the latest first")
            .about("It reaches as far back as the event log does.")
            .query::<timeline::TimelineRequest>()
            .read(Workload::Search, timeline::list_scenes),
        Get.in_world("/timeline/events", "list_timeline_events", "The events of a span of time, the latest first")
            .query::<timeline::TimelineRequest>()
            .read(Workload::Search, timeline::list_events),
    ];
    stage::OPERATIONS.clone().with("Rehearsal", rehearsal).with("Console", console)
});
