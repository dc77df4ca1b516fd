"""What people and the model can ask of the plugin: routes, tools, the slash command, install and uninstall."""
