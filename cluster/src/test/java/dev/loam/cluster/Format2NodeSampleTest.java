package dev.loam.cluster;

import dev.loam.samples.Format2Contract;

/** Starts a node on a directory that 0.2.0 was killed on, whose log must replay by its rules. */
class Format2NodeSampleTest extends NodeSampleContract implements Format2Contract {
  @Override
  protected String archive() {
    return "0.2.0-node.zip";
  }
}
