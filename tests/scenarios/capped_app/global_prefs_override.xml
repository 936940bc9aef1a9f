<global_preferences>
  <work_buf_min_days>0.1</work_buf_min_days>
  <work_buf_additional_days>0</work_buf_additional_days>
</global_preferences>
