//! What `/metrics` reports. No label holds a world's id, so the number of series is fixed.

use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::Gauge;
use prometheus_client::metrics::histogram::{Histogram, exponential_buckets};
use prometheus_client::registry::{Metric, Registry};

type RouteLabel = [(&'static str, &'static str); 1];
type RouteAndStatus = [(&'static str, String); 2];

pub struct Metrics {
    registry: Registry,
    requests: Family<RouteAndStatus, Counter>,
    request_seconds: Family<RouteLabel, Histogram, fn() -> Histogram>,
    pub commit_seconds: Histogram,
    pub committed_bytes: Counter,
    pub failed_commits: Counter,
    pub snapshots: Counter,
    pub panics: Counter,
    pub loads: Counter,
    pub loaded_worlds: Gauge,
    pub listeners: Gauge,
}

/// Adds one to a gauge for as long as it lives.
pub struct Counted(Gauge);

impl Counted {
    pub fn new(gauge: &Gauge) -> Self {
        gauge.inc();
        Self(gauge.clone())
    }
}

impl Drop for Counted {
    fn drop(&mut self) {
        self.0.dec();
    }
}

/// From a quarter of a millisecond to half a minute.
fn seconds() -> Histogram {
    Histogram::new(exponential_buckets(0.00025, 2.0, 18))
}

impl Default for Metrics {
    fn default() -> Self {
        fn add<M: Metric + Clone>(registry: &mut Registry, name: &str, help: &str, metric: M) -> M {
            registry.register(name, help, metric.clone());
            metric
        }
        let mut registry = Registry::with_prefix("callboard");
        let all = &mut registry;
        let by_route = Family::new_with_constructor(seconds as fn() -> Histogram);
        Self {
            requests: add(all, "requests", "Replies, by route and status", Family::default()),
            request_seconds: add(all, "request_seconds", "Time to the start of a reply, by route", by_route),
            commit_seconds: add(all, "commit_seconds", "Time that a write waited for the database", seconds()),
            committed_bytes: add(all, "committed_bytes", "Size of the committed batches", Counter::default()),
            failed_commits: add(all, "failed_commits", "Writes that the database did not confirm", Counter::default()),
            snapshots: add(all, "snapshots", "Snapshots that replaced a journal", Counter::default()),
            panics: add(all, "panics", "Requests lost to a bug", Counter::default()),
            loads: add(all, "loads", "Worlds read from the database", Counter::default()),
            loaded_worlds: add(all, "loaded_worlds", "Worlds in memory", Gauge::default()),
            listeners: add(all, "listeners", "Open long polls and event streams", Gauge::default()),
            registry,
        }
    }
}

impl Metrics {
    pub fn replied(&self, route: &'static str, status: u16, seconds: f64) {
        self.requests.get_or_create(&[("route", route.into()), ("status", status.to_string())]).inc();
        self.request_seconds.get_or_create(&[("route", route)]).observe(seconds);
    }

    /// In the OpenMetrics text format.
    pub fn text(&self) -> String {
        let mut text = String::new();
        prometheus_client::encoding::text::encode(&mut text, &self.registry).expect("a string can be written to");
        text
    }
}
