package dev.loam.samples;

/** Opens an embedded store that 0.2.0 was killed on, with three runs and a long tail. */
class Format2EmbeddedSampleTest extends EmbeddedSampleTest implements Format2Contract {
  @Override
  protected String archive() {
    return "0.2.0-embedded.zip";
  }
}
