"""The `.clusterapp` file, which holds a project or a model. See docs/project-format.md."""
