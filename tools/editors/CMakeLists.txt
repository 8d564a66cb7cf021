install(FILES vscode/package.json vscode/language-configuration.json vscode/ash.tmLanguage.json
  DESTINATION share/ash/editors/vscode)
