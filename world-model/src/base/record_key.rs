//! What tells apart the records of one kind.

use std::borrow::Cow;
use std::fmt;

use super::{EntityId, Name};

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Key<'k> {
    Number(u64),
    Pair(u64, u64),
    Text(Cow<'k, str>),
}

impl fmt::Display for Key<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Number(number) => number.fmt(f),
            Self::Pair(first, second) => write!(f, "{first}-{second}"),
            Self::Text(text) => text.fmt(f),
        }
    }
}

/// What can be the key of a `Table`.
pub trait RecordKey: Sized {
    fn key(&self) -> Key<'_>;

    fn from_key(key: &Key) -> Option<Self>;
}

impl<'k, K: RecordKey> From<&'k K> for Key<'k> {
    #[inline]
    fn from(key: &'k K) -> Self {
        key.key()
    }
}

impl<'k> From<&'k str> for Key<'k> {
    fn from(text: &'k str) -> Self {
        Self::Text(text.into())
    }
}

/// Implements it for types that a number or a text stands for.
macro_rules! record_keys {
    ($($ty:ty: $shape:ident, |$own:ident| $to:expr, |$stored:ident| $from:expr;)*) => {$(
        impl RecordKey for $ty {
            #[inline]
            fn key(&self) -> Key<'_> {
                let $own = self;
                Key::$shape($to.into())
            }

            #[inline]
            fn from_key(key: &Key) -> Option<Self> {
                if let Key::$shape($stored) = key { $from } else { None }
            }
        }
    )*};
}

record_keys! {
    u8: Number, |number| *number, |number| (*number).try_into().ok();
    u64: Number, |number| *number, |number| Some(*number);
    EntityId: Number, |entity| entity.index() as u32, |number| entity(*number);
    Name: Text, |name| name.as_str(), |text| Some(Name::new(text));
    String: Text, |text| text.as_str(), |text| Some(text.to_string());
}

#[inline]
fn entity(number: u64) -> Option<EntityId> {
    u32::try_from(number).ok().map(|number| EntityId::from_index(number as usize))
}

impl RecordKey for (EntityId, EntityId) {
    #[inline]
    fn key(&self) -> Key<'_> {
        Key::Pair(self.0.index() as u64, self.1.index() as u64)
    }

    #[inline]
    fn from_key(key: &Key) -> Option<Self> {
        if let Key::Pair(first, second) = key { entity(*first).zip(entity(*second)) } else { None }
    }
}

impl RecordKey for (EntityId, Name) {
    fn key(&self) -> Key<'_> {
        Key::Text(format!("{}/{}", self.0, self.1).into())
    }

    fn from_key(key: &Key) -> Option<Self> {
        let Key::Text(text) = key else { return None };
        let (number, name) = text.split_once('/')?;
        Some((entity(number.parse().ok()?)?, name.into()))
    }
}
