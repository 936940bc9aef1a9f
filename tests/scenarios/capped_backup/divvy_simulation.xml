<!-- The only GPU project is a backup with a max_concurrent of 1, so one of two GPUs looks idle.
     Its task has an hour left. -->
<simulation>
  <cpus>4</cpus>
  <gpu>
    <type>ATI</type>
  </gpu>
  <gpu>
    <type>ATI</type>
  </gpu>
  <project>
    <url>https://a.example/</url>
    <name>A</name>
    <resource_share>0</resource_share>
    <app>
      <name>capped</name>
      <gpus>1</gpus>
      <minutes>120</minutes>
      <queued>1</queued>
      <done_percent>50</done_percent>
    </app>
  </project>
</simulation>
