<cc_config>
  <gpu_partition>
    <reserve_compute_units>0</reserve_compute_units>
  </gpu_partition>
</cc_config>
