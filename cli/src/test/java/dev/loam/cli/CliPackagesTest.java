package dev.loam.cli;

import dev.loam.PackageRules;

class CliPackagesTest extends PackageRules {}
