<cc_config>
  <options>
    <use_all_gpus>1</use_all_gpus>
  </options>
</cc_config>
