<!-- One project has a percentage of a GPU that is shared in time, and the other has none. -->
<simulation>
  <cpus>4</cpus>
  <gpu><type>ATI</type><compute_units>4</compute_units></gpu>
  <project>
    <url>https://named.example/</url>
    <name>Named</name>
    <app><name>named</name><gpus>1</gpus><minutes>60</minutes></app>
  </project>
  <project>
    <url>https://rest.example/</url>
    <name>Rest</name>
    <app><name>rest</name><gpus>1</gpus><minutes>60</minutes></app>
  </project>
</simulation>
