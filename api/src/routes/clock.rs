//! The server's own clock, which a console pauses, speeds up and skips.

use axum::response::Response;
use stage::{Diagnostics, Fields, MAX_STEP, Time};
use utoipa::ToSchema;

use super::request;
use crate::http::{Access, Call, Route, Scope};
use crate::refusal::{Refusal, Result};
use crate::worlds::{Clock, MAX_RATE};

const PATH: &str = "/v1/worlds/{w}/clock";
const KEEPERS: Access = Access::Write(&[Scope::Designer, Scope::Game]);

/// What is left out stays as it is.
#[derive(ToSchema)]
struct ClockRequest {
    /// Game seconds per second. 0 leaves time to the game's steps.
    #[schema(minimum = 0, maximum = 86400, example = 60)]
    rate: Option<f64>,
    paused: Option<bool>,
}

#[derive(ToSchema)]
struct SkipRequest {
    /// Seconds, or a duration such as `8h`.
    #[schema(value_type = Value, example = "8h")]
    dt: Time,
}

pub(super) fn routes() -> Vec<Route> {
    vec![
        Route::get(PATH, "get_clock", "The time, and how the server drives it")
            .reply::<Clock>()
            .serve(Access::Read, async |call| call.json(&call.slot()?.clock().await?)),
        Route::put(PATH, "set_clock", "Pause, resume or change speed")
            .about("The setting is stored with the world, and a rate set here replaces the server's `--clock`.")
            .body::<ClockRequest>()
            .reply::<Clock>()
            .serve(KEEPERS, set),
        Route::post("/v1/worlds/{w}/clock/skip", "skip_clock", "Skip ahead")
            .about("The service plays every NPC meanwhile, as in a step with `skip`. `seq` stays as it is.")
            .body::<SkipRequest>()
            .reply::<Clock>()
            .serve(KEEPERS, skip),
    ]
}

async fn set(call: Call) -> Result<Response> {
    fn read(fields: &mut Fields, diags: &mut Diagnostics) -> Option<ClockRequest> {
        let rate = fields.get("rate").and_then(|rate| rate.number_in(0.0, MAX_RATE, diags));
        Some(ClockRequest { rate, paused: fields.get("paused").and_then(|paused| paused.bool(diags)) })
    }
    let (call, ClockRequest { rate, paused }) = request::read(call, read).await?;
    let slot = call.slot()?;
    call.write_row(|once| slot.set_clock(rate, paused, move |clock| once.receipt(clock))).await
}

async fn skip(call: Call) -> Result<Response> {
    fn read(fields: &mut Fields, diags: &mut Diagnostics) -> Option<SkipRequest> {
        let node = fields.require("dt")?;
        let dt = node.duration(diags)?;
        if dt > MAX_STEP {
            diags
                .error(node, "out_of_range", format!("one skip may cover {MAX_STEP} at most"))
                .hint("skip several times");
        }
        Some(SkipRequest { dt })
    }
    let (call, SkipRequest { dt }) = request::read(call, read).await?;
    let clock = call.slot()?.clock().await?;
    call.write(move |stage, _| {
        if stage.now() + dt > Time::LAST {
            return Err(Refusal::new(422, "invalid", format!("a world's time ends at {}", Time::LAST.seconds())));
        }
        stage.advance(dt, true);
        Ok(Clock { time: stage.now().seconds(), ..clock })
    })
    .await
}
