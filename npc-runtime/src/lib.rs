//! Behaviour trees, schedules, utility, sub-brains and behaviour objects.
