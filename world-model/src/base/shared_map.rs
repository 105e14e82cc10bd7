//! A copy-on-write hash map: a trie over the first bits of the hash, with a small ordinary map at each leaf.

use std::borrow::Borrow;
use std::hash::{BuildHasher, Hash};
use std::ops::Index;

use rustc_hash::{FxBuildHasher, FxHashMap};

use super::Shared;

/// Each level takes so many bits.
const BITS: u32 = 4;

#[derive(Clone)]
enum TrieNode<K, V> {
    Empty,
    Leaf(Shared<FxHashMap<K, V>>),
    Branch(Shared<[TrieNode<K, V>; 1 << BITS]>),
}

/// The child to take at each level. It is mixed again, so that the keys of one leaf still differ for its own table.
fn path<Q: Hash + ?Sized>(key: &Q) -> impl Fn(u32) -> usize + Copy + use<Q> {
    let hash = FxBuildHasher.hash_one(key).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    move |level| (hash.rotate_left(BITS * (level + 1)) % (1 << BITS)) as usize
}

impl<K: Hash + Eq + Clone, V: Clone> TrieNode<K, V> {
    /// The leaf for a key, with room for it. One that has `full` entries is split before it takes another.
    fn leaf_for(&mut self, key: &K, mut level: u32, full: usize) -> &mut FxHashMap<K, V> {
        let (mut node, child) = (self, path(key));
        loop {
            match node {
                Self::Empty => *node = Self::Leaf(Shared::default()),
                Self::Leaf(leaf) if leaf.len() >= full && level < u64::BITS / BITS && !leaf.contains_key(key) => {
                    let entries = std::mem::take(Shared::make_mut(leaf));
                    *node = Self::Branch(Shared::new(std::array::from_fn(|_| Self::Empty)));
                    entries
                        .into_iter()
                        .for_each(|(key, value)| _ = node.leaf_for(&key, level, full).insert(key, value));
                }
                Self::Leaf(leaf) => return Shared::make_mut(leaf),
                Self::Branch(children) => (node, level) = (&mut Shared::make_mut(children)[child(level)], level + 1),
            }
        }
    }

    fn remove<Q: Hash + Eq + ?Sized>(&mut self, key: &Q, child: impl Fn(u32) -> usize, level: u32) -> Option<V>
    where
        K: Borrow<Q>,
    {
        let (removed, is_empty) = match self {
            Self::Empty => return None,
            Self::Leaf(leaf) => (Shared::make_mut(leaf).remove(key), leaf.is_empty()),
            Self::Branch(children) => {
                let at = child(level);
                let removed = Shared::make_mut(children)[at].remove(key, child, level + 1);
                (removed, children.iter().all(|child| matches!(child, Self::Empty)))
            }
        };
        if is_empty {
            *self = Self::Empty;
        }
        removed
    }
}

/// A hash map that is cheap to clone. Nothing may depend on its order.
///
/// A leaf has `LEAF` entries at most. 28 just fit a table of 32 buckets.
#[derive(Clone)]
pub struct SharedMap<K, V, const LEAF: usize = 28> {
    root: TrieNode<K, V>,
    len: usize,
}

impl<K, V, const LEAF: usize> Default for SharedMap<K, V, LEAF> {
    fn default() -> Self {
        Self { root: TrieNode::Empty, len: 0 }
    }
}

impl<K: Hash + Eq + Clone, V: Clone, const LEAF: usize> SharedMap<K, V, LEAF> {
    pub fn len(&self) -> usize {
        self.len
    }

    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    pub fn clear(&mut self) {
        *self = Self::default();
    }

    #[inline]
    pub fn get<Q: Hash + Eq + ?Sized>(&self, key: &Q) -> Option<&V>
    where
        K: Borrow<Q>,
    {
        self.get_key_value(key).map(|(_, value)| value)
    }

    #[inline]
    pub fn get_key_value<Q: Hash + Eq + ?Sized>(&self, key: &Q) -> Option<(&K, &V)>
    where
        K: Borrow<Q>,
    {
        let (mut node, mut level, child) = (&self.root, 0, path(key));
        loop {
            match node {
                TrieNode::Empty => return None,
                TrieNode::Leaf(leaf) => return leaf.get_key_value(key),
                TrieNode::Branch(children) => (node, level) = (&children[child(level)], level + 1),
            }
        }
    }

    pub fn contains_key<Q: Hash + Eq + ?Sized>(&self, key: &Q) -> bool
    where
        K: Borrow<Q>,
    {
        self.get(key).is_some()
    }

    pub fn get_mut<Q: Hash + Eq + ?Sized>(&mut self, key: &Q) -> Option<&mut V>
    where
        K: Borrow<Q>,
    {
        let (mut node, mut level, child) = (&mut self.root, 0, path(key));
        loop {
            match node {
                TrieNode::Empty => return None,
                TrieNode::Leaf(leaf) => return Shared::make_mut(leaf).get_mut(key),
                TrieNode::Branch(children) => {
                    (node, level) = (&mut Shared::make_mut(children)[child(level)], level + 1)
                }
            }
        }
    }

    pub fn get_or_insert_with(&mut self, key: K, make: impl FnOnce() -> V) -> &mut V {
        self.root.leaf_for(&key, 0, LEAF).entry(key).or_insert_with(|| {
            self.len += 1;
            make()
        })
    }

    pub fn or_default(&mut self, key: K) -> &mut V
    where
        V: Default,
    {
        self.get_or_insert_with(key, V::default)
    }

    pub fn insert(&mut self, key: K, value: V) -> Option<V> {
        let old = self.root.leaf_for(&key, 0, LEAF).insert(key, value);
        self.len += usize::from(old.is_none());
        old
    }

    pub fn remove<Q: Hash + Eq + ?Sized>(&mut self, key: &Q) -> Option<V>
    where
        K: Borrow<Q>,
    {
        self.root.remove(key, path(key), 0).inspect(|_| self.len -= 1)
    }

    pub fn iter(&self) -> impl Iterator<Item = (&K, &V)> {
        let mut unvisited = vec![&self.root];
        let leaves = std::iter::from_fn(move || {
            loop {
                match unvisited.pop()? {
                    TrieNode::Empty => {}
                    TrieNode::Leaf(leaf) => return Some(leaf.iter()),
                    TrieNode::Branch(children) => unvisited.extend(children.iter()),
                }
            }
        });
        leaves.flatten()
    }

    pub fn keys(&self) -> impl Iterator<Item = &K> {
        self.iter().map(|(key, _)| key)
    }

    pub fn values(&self) -> impl Iterator<Item = &V> {
        self.iter().map(|(_, value)| value)
    }
}

impl<K: Hash + Eq + Clone, V: Clone> Index<&K> for SharedMap<K, V> {
    type Output = V;

    fn index(&self, key: &K) -> &V {
        self.get(key).expect("the map has the key")
    }
}
