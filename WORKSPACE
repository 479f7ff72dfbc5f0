workspace(name = "quern")

# Bazel would download these. The stand-ins let Quern build from distribution packages alone.
local_repository(
    name = "remote_coverage_tools",
    path = "third_party/stand_ins/remote_coverage_tools",
)

local_repository(
    name = "rules_cc",
    path = "third_party/stand_ins/rules_cc",
)

local_repository(
    name = "rules_java",
    path = "third_party/stand_ins/rules_java",
)
