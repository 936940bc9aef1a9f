<cc_config>
  <gpu_partition>
    <project><url>https://named.example/</url><percent>60</percent></project>
  </gpu_partition>
</cc_config>
