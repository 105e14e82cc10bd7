//! Tokens, and what each allows.

use std::collections::HashMap;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, RwLock};
use std::time::{Duration, Instant};

use clap::ValueEnum;
use serde::Serialize;
use stage::operations::Writer;
use tokio::sync::watch;
use utoipa::ToSchema;

use crate::random;
use crate::store::{self, Store, TokenRow};

/// How soon a running server learns of a revoked token, or of the first one.
const REFRESH: Duration = Duration::from_secs(1);

/// What a token may change. Any of them may read.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, ToSchema, ValueEnum)]
#[serde(rename_all = "kebab-case")]
#[schema(as = TokenScope)]
pub enum TokenScope {
    /// Content, worlds, saves and the server's clock.
    Designer,
    /// Steps, changes, worlds and saves.
    Game,
    /// Steering: scenes, changes, requests and guards.
    Director,
    /// Nothing.
    ReadOnly,
}

impl TokenScope {
    pub fn of(writers: &[Writer]) -> Vec<Self> {
        let scope = |writer: &Writer| match writer {
            Writer::Designer => Self::Designer,
            Writer::Game => Self::Game,
            Writer::Director => Self::Director,
        };
        writers.iter().map(scope).collect()
    }

    pub fn list(scopes: &[Self], separator: &str) -> String {
        scopes
            .iter()
            .filter_map(Self::to_possible_value)
            .map(|value| value.get_name().to_owned())
            .collect::<Vec<_>>()
            .join(separator)
    }
}

/// What the caller may do.
#[derive(Clone, Debug, PartialEq, Serialize, ToSchema)]
pub struct Grant {
    /// The token's name. Null on a server that has no tokens.
    pub name: Option<String>,
    pub scopes: Vec<TokenScope>,
    /// The one world that the token is for. Null means all.
    pub world: Option<String>,
}

impl Grant {
    pub fn covers(&self, world: &str) -> bool {
        self.world.as_ref().is_none_or(|own| own == world)
    }
}

/// A new secret, and the row that recognises it. With 256 random bits there is nothing for a slow hash to protect.
pub fn mint(name: String, scopes: &[TokenScope], world: Option<String>) -> (String, TokenRow) {
    let secret = format!("cb_{}", blake3::Hash::from_bytes(random::bytes()));
    let hash = digest(&secret);
    (secret, TokenRow { name, hash, scopes: TokenScope::list(scopes, ","), world })
}

fn digest(secret: &str) -> String {
    blake3::hash(secret.as_bytes()).to_string()
}

/// The server's copy of the tokens.
pub struct Tokens {
    store: Arc<Store>,
    by_hash: RwLock<HashMap<String, Arc<Grant>>>,
    /// Never cleared: revoking the last token must not open a running server to everyone.
    required: AtomicBool,
    /// When the latest reading began.
    read_at: tokio::sync::Mutex<Option<Instant>>,
    changed: watch::Sender<()>,
}

impl Tokens {
    /// Reads the tokens, and follows them from then on.
    pub async fn follow(store: Arc<Store>) -> store::Result<Arc<Self>> {
        let required = store.requires_tokens().await?.into();
        let tokens = Arc::new(Self {
            store,
            by_hash: RwLock::default(),
            required,
            read_at: None.into(),
            changed: watch::Sender::new(()),
        });
        tokens.refresh().await?;
        let followed = tokens.clone();
        tokio::spawn(async move {
            loop {
                tokio::time::sleep(REFRESH).await;
                if let Err(error) = followed.refresh().await {
                    tracing::debug!(%error, "cannot read the tokens");
                }
            }
        });
        Ok(tokens)
    }

    pub fn are_required(&self) -> bool {
        self.required.load(Ordering::Relaxed)
    }

    /// Wakes when a token is made or revoked.
    pub fn listen(&self) -> watch::Receiver<()> {
        self.changed.subscribe()
    }

    /// What the bearer of `secret` may do, if anything.
    pub async fn grant(&self, secret: Option<&str>) -> store::Result<Option<Arc<Grant>>> {
        if !self.are_required() {
            return Ok(Some(Arc::new(Grant { name: None, scopes: TokenScope::value_variants().into(), world: None })));
        }
        let Some(hash) = secret.map(digest) else { return Ok(None) };
        let known = || self.by_hash.read().expect("no holder panics").get(&hash).cloned();
        if known().is_none() {
            // It may have been made a moment ago.
            self.refresh().await?;
        }
        Ok(known())
    }

    /// Callers that arrive together share one query.
    async fn refresh(&self) -> store::Result<()> {
        let asked = Instant::now();
        let mut read_at = self.read_at.lock().await;
        if read_at.is_some_and(|began| began > asked) {
            return Ok(());
        }
        *read_at = Some(Instant::now());
        let rows = self.store.tokens().await?;
        let any = !rows.is_empty();
        let grants = rows.into_iter().map(|TokenRow { name, hash, scopes, world }| {
            let scopes = scopes.split(',').filter_map(|scope| TokenScope::from_str(scope, false).ok()).collect();
            (hash, Arc::new(Grant { name: Some(name), scopes, world }))
        });
        let grants: HashMap<_, _> = grants.collect();
        if *self.by_hash.read().expect("no holder panics") != grants {
            *self.by_hash.write().expect("no holder panics") = grants;
            self.required.fetch_or(any, Ordering::Relaxed);
            self.changed.send_replace(());
        }
        Ok(())
    }
}
