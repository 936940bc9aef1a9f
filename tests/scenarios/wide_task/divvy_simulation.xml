<!-- Half of 8 CPUs may be used. Three 1-CPU tasks have begun, more keep coming, and one task
     needs 4 CPUs. -->
<simulation>
  <cpus>8</cpus>
  <no_gpus/>
  <project>
    <url>https://a.example/</url>
    <name>A</name>
    <app>
      <name>narrow</name>
      <minutes>200</minutes>
      <spread_percent>40</spread_percent>
      <queued>3</queued>
      <done_percent>20</done_percent>
    </app>
    <app>
      <name>wide</name>
      <cpus>4</cpus>
      <minutes>120</minutes>
      <deadline_days>2</deadline_days>
      <queued>1</queued>
      <sent>0</sent>
    </app>
  </project>
</simulation>
