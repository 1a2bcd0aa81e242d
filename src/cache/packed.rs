//! Stores a list of hashes as one run of bytes, for `#[serde(with)]`. Postcard's own integers have
//! no fixed width, which makes hashes longer and ten times as slow to read.

use serde::{Deserialize, Deserializer, Serializer};

pub trait Packed: Sized {
    fn pack(list: &[Self]) -> Vec<u8>;
    fn unpack(bytes: &[u8]) -> Vec<Self>;
}

macro_rules! packed {
    ($($number:ty),*) => {$(
        impl Packed for $number {
            fn pack(list: &[Self]) -> Vec<u8> {
                list.iter().flat_map(|number| number.to_le_bytes()).collect()
            }

            fn unpack(bytes: &[u8]) -> Vec<Self> {
                bytes.as_chunks().0.iter().copied().map(Self::from_le_bytes).collect()
            }
        }
    )*};
}

packed!(u32, u64);

pub fn serialize<T: Packed, S: Serializer>(list: &[T], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_bytes(&T::pack(list))
}

pub fn deserialize<'de, T: Packed, D: Deserializer<'de>>(source: D) -> Result<Vec<T>, D::Error> {
    <&[u8]>::deserialize(source).map(T::unpack)
}
