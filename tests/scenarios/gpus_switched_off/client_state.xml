<client_state>
  <user_gpu_request>3</user_gpu_request>
</client_state>
