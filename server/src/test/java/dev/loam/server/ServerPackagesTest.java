package dev.loam.server;

import dev.loam.PackageRules;

class ServerPackagesTest extends PackageRules {}
