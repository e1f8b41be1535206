package dev.loam.cluster;

import dev.loam.PackageRules;

class ClusterPackagesTest extends PackageRules {}
