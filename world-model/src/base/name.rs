use std::cell::RefCell;
use std::cmp::Ordering;
use std::fmt;
use std::hash::{Hash, Hasher};
use std::ops::Deref;

use compact_str::CompactString;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::{Shared, mix, prefetch};

/// Shared text that carries its own hash, so that comparing or looking it up rarely reads it.
#[derive(Clone)]
pub struct Name(Shared<(u64, CompactString)>);

impl Name {
    pub fn new(text: &str) -> Self {
        Self(Shared::new((Self::digest_of(text), text.into())))
    }

    /// The same, shared with all others that this thread has made of this very text.
    pub fn fixed(text: &'static str) -> Self {
        thread_local! {
            static MADE: RefCell<FxHashMap<(*const u8, usize), Name>> = RefCell::default();
        }
        MADE.with_borrow_mut(|made| made.entry((text.as_ptr(), text.len())).or_insert_with(|| Self::new(text)).clone())
    }

    /// For text that is likely to come often, as in records. It shares that of a recent one, where it can.
    pub fn repeated(text: &str) -> Self {
        thread_local! {
            static LATEST: RefCell<[Option<Name>; 1024]> = const { RefCell::new([const { None }; 1024]) };
        }
        let digest = Self::digest_of(text);
        let new = || Self(Shared::new((digest, text.into())));
        LATEST.with_borrow_mut(|latest| match &mut latest[digest as usize % 1024] {
            Some(name) if *name == text => name.clone(),
            _ if text.len() > 1024 => new(),
            other => other.insert(new()).clone(),
        })
    }

    #[inline]
    pub fn as_str(&self) -> &str {
        &self.0.1
    }

    /// A hash that is the same in every process. Stored topics are made from it, so it is part of the format.
    #[inline]
    pub fn digest(&self) -> u64 {
        self.0.0
    }

    #[inline]
    pub(crate) fn prefetch(&self) {
        prefetch(&*self.0);
    }

    pub const fn digest_of(text: &str) -> u64 {
        let (mut hash, mut rest) = (0xcbf2_9ce4_8422_2325_u64, text.as_bytes());
        while let [byte, tail @ ..] = rest {
            (hash, rest) = ((hash ^ *byte as u64).wrapping_mul(0x100_0000_01b3), tail);
        }
        mix(0, hash)
    }
}

impl Default for Name {
    fn default() -> Self {
        Self::fixed("")
    }
}

impl PartialEq for Name {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        Shared::ptr_eq(&self.0, &other.0) || self.0 == other.0
    }
}

impl Eq for Name {}

impl PartialEq<&str> for Name {
    fn eq(&self, other: &&str) -> bool {
        self.as_str() == *other
    }
}

impl Hash for Name {
    fn hash<H: Hasher>(&self, state: &mut H) {
        state.write_u64(self.digest());
    }
}

impl Ord for Name {
    fn cmp(&self, other: &Self) -> Ordering {
        if Shared::ptr_eq(&self.0, &other.0) { Ordering::Equal } else { self.as_str().cmp(other.as_str()) }
    }
}

impl PartialOrd for Name {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Deref for Name {
    type Target = str;

    #[inline]
    fn deref(&self) -> &str {
        self.as_str()
    }
}

impl AsRef<str> for Name {
    fn as_ref(&self) -> &str {
        self
    }
}

impl From<&str> for Name {
    fn from(text: &str) -> Self {
        Self::new(text)
    }
}

impl From<String> for Name {
    fn from(text: String) -> Self {
        Self::new(&text)
    }
}

impl From<&Name> for serde_json::Value {
    fn from(name: &Name) -> Self {
        name.as_str().into()
    }
}

impl fmt::Display for Name {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self)
    }
}

impl fmt::Debug for Name {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.as_str().fmt(f)
    }
}

impl Serialize for Name {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self)
    }
}

impl<'de> Deserialize<'de> for Name {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_str(NameVisitor)
    }
}

struct NameVisitor;

impl serde::de::Visitor<'_> for NameVisitor {
    type Value = Name;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a string")
    }

    fn visit_str<E>(self, text: &str) -> Result<Name, E> {
        Ok(Name::repeated(text))
    }
}

impl utoipa::PartialSchema for Name {
    fn schema() -> utoipa::openapi::RefOr<utoipa::openapi::Schema> {
        String::schema()
    }
}

impl utoipa::ToSchema for Name {}
