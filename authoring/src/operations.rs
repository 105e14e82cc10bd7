use std::sync::LazyLock;

use stage::operations::Method::{Get, Post};
use stage::operations::{Operations, Workload, YAML};
use stage::{Document, PreviewKeys};

use crate::inspect::{draft, map};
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
        Post.in_world("/situations/{name}/preview", "try_situation", "Try a spec as if it were published")
            .about("It changes nothing. It is refused as a `PUT` of the spec would be, and otherwise previews a cast.")
            .query::<PreviewKeys>()
            .body::<Document>()
            .takes(YAML)
            .read_document(Workload::Search, draft::try_situation),
    ];
    stage::OPERATIONS.clone().with("Rehearsal", rehearsal).with("Console", console)
});
