//! One world as a whole: requests and replies, content, the step, save and load.
