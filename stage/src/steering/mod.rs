mod desk;

pub(crate) use desk::Desk;
