<!-- An app with a max_concurrent of 1 has 40 hours of work on hand, on a computer with 4 CPUs. -->
<simulation>
  <cpus>4</cpus>
  <no_gpus/>
  <project>
    <url>https://a.example/</url>
    <name>A</name>
    <app>
      <name>capped</name>
      <minutes>240</minutes>
      <queued>10</queued>
    </app>
  </project>
</simulation>
