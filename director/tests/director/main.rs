mod goals;
mod mistakes;
mod plots;
mod queries;
mod stories;
mod support;
mod watches;
