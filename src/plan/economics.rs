//! What compacting, clearing and carrying on each cost.
