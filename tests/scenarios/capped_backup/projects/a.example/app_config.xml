<app_config>
  <app>
    <name>capped</name>
    <max_concurrent>1</max_concurrent>
  </app>
</app_config>
