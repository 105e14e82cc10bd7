//! The table of tokens. It never holds a token itself, only its hash.

use super::database::Arg::{MaybeText, Text};
use super::{Error, Result, Store};

pub(super) const REQUIRED: &str = "tokens_required";
pub(super) const ALL: &str = "SELECT name, hash, scopes, world FROM tokens ORDER BY name";

pub struct TokenRow {
    pub name: String,
    pub hash: String,
    /// Separated by commas.
    pub scopes: String,
    pub world: Option<String>,
}

impl TokenRow {
    pub(super) fn of((name, hash, scopes, world): (String, String, String, Option<String>)) -> Self {
        Self { name, hash, scopes, world }
    }
}

impl Store {
    pub async fn tokens(&self) -> Result<Vec<TokenRow>> {
        Ok(self.db.rows(ALL, &[]).await?.into_iter().map(TokenRow::of).collect())
    }

    pub async fn add_token(&self, token: &TokenRow) -> Result<()> {
        const SQL: &str = "INSERT INTO tokens (name, hash, scopes, world) VALUES ($1, $2, $3, $4)";
        let row = [Text(&token.name), Text(&token.hash), Text(&token.scopes), MaybeText(token.world.as_deref())];
        self.set_flag(REQUIRED).await?;
        self.db.change(SQL, &row).await.map(drop).map_err(Error::or_exists)
    }

    /// Whether there has been a token since `stop_requiring_tokens`.
    pub async fn requires_tokens(&self) -> Result<bool> {
        Ok(!self.db.rows::<(i64,)>("SELECT value FROM flags WHERE name = $1", &[Text(REQUIRED)]).await?.is_empty())
    }

    pub async fn stop_requiring_tokens(&self) -> Result<()> {
        self.db.change("DELETE FROM flags WHERE name = $1", &[Text(REQUIRED)]).await.map(drop)
    }

    /// False if there was none of that name.
    pub async fn remove_token(&self, name: &str) -> Result<bool> {
        Ok(self.db.change("DELETE FROM tokens WHERE name = $1", &[Text(name)]).await? > 0)
    }
}
