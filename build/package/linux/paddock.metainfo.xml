<?xml version="1.0" encoding="UTF-8"?>
<component type="desktop-application">
  <id>io.github.paddock_app.paddock</id>
  <name>Paddock</name>
  <summary>Run, check and remember your coding agents</summary>
  <metadata_license>MIT</metadata_license>
  <project_license>MIT</project_license>
  <developer_name>The Paddock Authors</developer_name>
  <description>
    <p>
      Paddock finds the AI coding agents on your computer, says what is broken and how to fix it, and runs them behind
      one window and one command. Keys stay in your keyring, and every run is recorded and can be resumed.
    </p>
  </description>
  <launchable type="desktop-id">paddock.desktop</launchable>
  <provides>
    <binary>paddock</binary>
    <binary>paddock-desktop</binary>
  </provides>
  <content_rating type="oars-1.1"/>
  <releases>
    <release version="@VERSION@" date="@DATE@"/>
  </releases>
</component>
