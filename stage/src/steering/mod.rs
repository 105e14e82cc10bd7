//! The director's requests: asking about the world, steering it, and its plots.
//!
//! Every write goes through `Stage::once`, which makes it atomic and safe to send again.

mod asking;
mod controls;
mod desk;
mod edits;
mod guards;
mod plots;
mod reading;
mod receipts;
mod standing;
mod stepping_in;
mod tickets;

pub use asking::{Believer, BelieversPage, QueryRequest, SiftRequest, Whereabouts, WhereaboutsRequest};
pub use controls::{ControlSpec, ControlView, ControlsPage, StopReply, StopRequest};
pub(crate) use desk::Desk;
pub use edits::{EditReply, EditRequest};
pub use guards::{GuardView, GuardsPage};
pub use plots::{PlotsPage, StartPlotRequest};
pub(crate) use receipts::Receipts;
pub use receipts::{Keyed, Written};
pub use scenes::Guard;
pub use standing::WatchesPage;
pub use stepping_in::{CancelRequest, CommitRequest, RecastRequest, SignalRequest};
pub use tickets::{RepinRequest, TicketRequest, TicketsPage, TicketsRequest};

use crate::Call;
use crate::calls::call;

pub(crate) const CALLS: &[Call] = &[
    call!("query", Read, query),
    call!("sift", Read, sift),
    call!("list_believers", Read, believers),
    call!("get_whereabouts", Read, whereabouts),
    call!("list_watches", Read, watches),
    call!("get_watch", Read, watch),
    call!("put_watch", Write, put_watch),
    call!("delete_watch", Write, delete_watch),
    call!("put_story", Write, put_story),
    call!("delete_story", Write, delete_story),
    call!("edit", Write, edit),
    call!("request_ticket", Write, request_ticket),
    call!("list_tickets", Read, tickets),
    call!("get_ticket", Read, ticket),
    call!("repin_ticket", Write, repin_ticket),
    call!("withdraw_ticket", Write, withdraw_ticket),
    call!("commit_cast", Write, commit_cast),
    call!("cancel_scene", Write, cancel_scene),
    call!("signal_scene", Write, signal_scene),
    call!("recast_scene", Write, recast_scene),
    call!("stop_scenes", Write, stop_scenes),
    call!("list_controls", Read, controls),
    call!("put_control", Write, put_control),
    call!("delete_control", Write, delete_control),
    call!("list_guards", Read, guards),
    call!("put_guard", Write, put_guard),
    call!("delete_guard", Write, delete_guard),
    call!("list_plots", Read, plots),
    call!("get_plot", Read, plot),
    call!("start_plot", Write, start_plot),
    call!("stop_plot", Write, stop_plot),
];
