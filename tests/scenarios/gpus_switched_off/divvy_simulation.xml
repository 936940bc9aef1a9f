<!-- The GPU mode is "never", and there is no work on hand. -->
<simulation>
  <cpus>4</cpus>
  <gpu>
    <type>ATI</type>
  </gpu>
  <project>
    <url>https://a.example/</url>
    <name>A</name>
    <app>
      <name>on_gpu</name>
      <gpus>1</gpus>
    </app>
    <app>
      <name>on_cpu</name>
    </app>
  </project>
</simulation>
