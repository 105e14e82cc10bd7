//! The server's own clock, which a console pauses, speeds up and skips.

use axum::response::Response;
use stage::document::forms::{At, Between, Duration, Flag};
use stage::operations::Method::{Delete, Get, Post, Put};
use stage::operations::Writer;
use stage::reading::{read, read_with};
use stage::{MAX_STEP, Time};

use super::request;
use crate::http::{Call, Route, RouteAccess, Serve};
use crate::refusal::{Refusal, Result};
use crate::worlds::{MAX_RATE, ServerClock};

const KEEPERS: RouteAccess = RouteAccess::Write(&[Writer::Designer, Writer::Game]);

stage::keys! {
    /// What is left out stays as it is.
    struct ClockRequest {
        /// Game seconds per second. 0 leaves time to the game's steps.
        rate: Between<0, { MAX_RATE as i64 }>,
        /// Whether the clock stands still.
        paused: Flag,
    }

    struct SkipRequest {
        /// Seconds, or a duration such as `8h`.
        dt!: At<Duration>,
    }
}

pub(super) fn routes() -> Vec<Route> {
    vec![
        Get.in_world("/clock", "get_clock", "The time, and how the server drives it")
            .reply::<ServerClock>()
            .serve(RouteAccess::Read, async |call| call.json(&call.handle()?.clock().await?)),
        Put.in_world("/clock", "set_clock", "Pause, resume or change speed")
            .about("The setting is stored with the world, and a rate set here replaces the server's `--clock`.")
            .body::<ClockRequest>()
            .reply::<ServerClock>()
            .serve(KEEPERS, set),
        Post.in_world("/clock/skip", "skip_clock", "Skip ahead")
            .about("The service plays every NPC meanwhile, as in a step with `skip`. `seq` stays as it is.")
            .body::<SkipRequest>()
            .reply::<ServerClock>()
            .serve(KEEPERS, skip),
        Delete
            .in_world("/clock/skip", "stop_skip", "Stop the skip or step that is being played")
            .about("It is rolled back, and its caller gets 409 `abandoned`. With none under way, nothing happens.")
            .status(204)
            .serve(KEEPERS, stop),
    ]
}

async fn set(call: Call) -> Result<Response> {
    let ((rate, paused), call) =
        request::read(call, |request| read(request).map(|ClockRequest { rate, paused, .. }| (rate, paused))).await?;
    let handle = call.handle()?;
    call.write_row(|once| handle.set_clock(rate, paused, move |clock| once.receipt(clock))).await
}

async fn stop(call: Call) -> Result<Response> {
    let handle = call.handle()?;
    call.write_row(async |once| {
        handle.stop_advancing();
        // This changes nothing, but leaves the receipt that keeps a repeat from stopping a later skip.
        handle.set_clock(None, None, move |_| once.receipt(&())).await.map(drop)
    })
    .await
}

async fn skip(call: Call) -> Result<Response> {
    fn read_dt(keys: SkipRequest, diags: &mut stage::Diagnostics) -> Option<Time> {
        let (node, dt) = keys.dt?;
        if dt > MAX_STEP {
            diags
                .error(node, "out_of_range", format!("one skip may cover {MAX_STEP} at most"))
                .hint("skip several times");
        }
        Some(dt)
    }
    let (dt, call) = request::read(call, |request| read_with(request, read_dt)).await?;
    let clock = call.handle()?.clock().await?;
    call.write(move |stage, _| {
        if stage.now() + dt > Time::LAST {
            return Err(Refusal::new(422, "invalid", format!("a world's time ends at {}", Time::LAST.seconds())));
        }
        stage.advance(dt, true);
        Ok(ServerClock { time: stage.now().seconds(), advancing: None, ..clock })
    })
    .await
}
