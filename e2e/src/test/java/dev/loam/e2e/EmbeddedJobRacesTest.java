package dev.loam.e2e;

/** The races on a store that every caller opens itself. */
class EmbeddedJobRacesTest extends JobRaces {}
